"""The search for many sentences at once answers as a plain search for each does."""

import random

import pytest

from pi_memlint.history.sentences import texts_with


@pytest.mark.parametrize("seed", range(20))
def test_it_finds_a_sentence_wherever_it_stands(seed):
    dice = random.Random(seed)
    source = "".join(dice.choices("ab语", k=120))

    def part(shortest):
        start = dice.randrange(len(source) - shortest)
        return source[start : start + shortest + dice.choice([0, 1, 9, 40])]

    texts = ["", source, *(dice.choice(["", "x"]) + part(15) + part(5) for _ in range(40))]
    sentences = {"y" * 20, *(part(20) for _ in range(40))}
    assert texts_with(sentences, texts) == {
        sentence: [at for at, text in enumerate(texts) if sentence in text]
        for sentence in sentences
    }


def test_a_text_is_searched_only_for_the_sentences_that_it_may_have():
    searches = []

    class Text(str):
        def __contains__(self, sentence):
            searches.append(sentence)
            return super().__contains__(sentence)

    sentences = [f"Theaccesstokenfor`src/m{n:04}.py`isrefreshedhourly." for n in range(1000)]
    found = texts_with(sentences, [Text(f"Topic.{sentence}") for sentence in sentences])
    assert list(found.values()) == [[n] for n in range(1000)]
    assert len(searches) < 50 * len(sentences)
