from evaluation.score import SETS, is_right, read_notes
from pi_memlint.secrets.rulebook import load_rulebook
from pi_memlint.secrets.scanner import Scanner


def test_target_is_met():
    scanner = Scanner(load_rulebook())
    secret, harmless = [], []
    for seed in range(3):
        for _, text, spans in read_notes(SETS / "development", seed):
            (secret if spans else harmless).append(is_right(spans, scanner.scan(text)))
    assert sum(secret) / len(secret) >= 0.90
    assert harmless.count(False) / len(harmless) <= 0.02
