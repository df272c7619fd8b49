from support import HANDBOOK, entry, sentence, token

A_SCREEN = 40


def test_a_finding_has_its_place_a_caret_the_reason_and_the_next_step(plain):
    plain.write(HANDBOOK, entry("Key", f"令牌 {token()} here"))
    lines = plain.run().stdout.split("\n")
    assert lines[1:4] == [
        f" --> {HANDBOOK}:8:4",
        "8 | 令牌 [REDACTED_SECRET] here",
        f"  |      {'^' * 17}",
    ]
    assert lines[4].startswith("  = why: ") and any("= help: Rotate" in line for line in lines)


def test_a_long_line_is_cut_around_the_caret(plain):
    plain.write(HANDBOOK, entry("Key", f"{'word ' * 5000}{token()}{' word' * 5000}"))
    assert max(map(len, plain.run().stdout.split("\n"))) < 140


def test_many_undated_entries_in_one_file(plain):
    plain.write(HANDBOOK, "".join(f"- {sentence(number)}\n" for number in range(120)))
    shown = plain.run().stdout
    assert shown.count("\n") < A_SCREEN and "120 entries" in shown


def test_many_undated_files(plain):
    for number in range(120):
        plain.write(f".claude/memory/{number}.md", f"{sentence(number)}\n")
    assert plain.run().stdout.count("\n") < A_SCREEN
    assert plain.run("--format", "concise").stdout.count("\n") == 120


def test_thousands_of_repeats(plain):
    plain.write(HANDBOOK, "- 2026-06-01: Run the migrations before the tests.\n" * 4000)
    shown = plain.run().stdout
    assert shown.count("\n") < A_SCREEN and "3,999 warnings" in shown
