import pytest

from pi_memlint.hazards.personal import phones_and_cards

CARD = " ".join(["4539", "1488", "0343", "6467"])


@pytest.mark.parametrize(
    ("before", "number", "kind"),
    [
        ("Buyer: ", "+1 (415) 236-7781", "phone number"),
        ("", "+84 912 847 301", "phone number"),
        ("Ask on ", "(415) 236-7781", "phone number"),
        ("手机：", "13917420586", "phone number"),
        ("SĐT ", "0912.847.301", "phone number"),
        ("Pay with ", CARD, "card number"),
        ("卡号 ", CARD.replace(" ", ""), "card number"),
    ],
)
def test_found(before, number, kind):
    assert list(phones_and_cards(f"{before}{number}.")) == [
        (len(before), len(before + number), kind)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "Build 4152367781 passed at 2026-11-20 10:23:11 +0800.",
        "The diff is +1204 -3310 (2026).",
        "Call +1 (415) 555-0132 in the demo, or +1 800 463 3339.",
        f"Stripe's test card is {CARD}, or 4242 4242 4242 4242.",
        f"Order {CARD.replace(' ', '')} and {CARD[:-1]}0.",
        "The API call takes 1391742058612 ns; position +37.774929.",
    ],
)
def test_not_found(text):
    assert list(phones_and_cards(text)) == []
