"""Seeded stores with every kind of fault that a command repairs."""

import random

from support import HANDBOOK, IGNORE, LOCAL, STORE, SUMMARY, entry, sentence, token

SAVERS = (
    str.encode,
    str.encode,
    lambda text: text.replace("\n", "\r\n").encode(),
    lambda text: text.rstrip("\n").encode(),
    lambda text: text.encode("utf-8-sig"),
    lambda text: text.encode("utf-16"),
)


def prose(rng):
    extra = rng.choice(
        ["", "", "", "部署前先看监控面板，再通知值班同学。", "Nhớ kiểm tra nhật ký trước."]
    )
    return sentence(rng.random()) + extra


def body(rng):
    code = f"\n\n```sh\n# {prose(rng)}\n\n## {prose(rng)}\n```" * (rng.random() < 0.3)
    leak = f" Use {token(rng.random())} there." * (rng.random() < 0.05)
    return prose(rng) + leak + code


def dated(rng, form):
    return form.format(f"2026-0{rng.randint(1, 5)}-1{rng.randint(0, 9)}") * (rng.random() < 0.7)


def piagent_notes(rng, count):
    notes = (
        entry(sentence(rng.random()), body(rng), dated(rng, "{}") or None) for _ in range(count)
    )
    return "# Handbook\n\n## Entries\n" + "".join(notes)


def sections(rng, count):
    field = "Updated: {}\n\n"
    return "# Notes\n" + "".join(
        f"\n## {prose(rng)}\n\n{dated(rng, field)}{body(rng)}\n" for _ in range(count)
    )


def bullets(rng, count):
    return "# Lessons\n\n" + "".join(
        f"- {dated(rng, '{}: ')}{prose(rng)}\n" for _ in range(count * 6)
    )


def section_signs(rng, count):
    return "\n§\n".join(dated(rng, "{} ") + body(rng) for _ in range(count * 2 + 1)) + "\n"


def stamps(rng, count):
    return "".join(
        f"<!-- 2026-05-11 08:00:{n % 60:02} -->\n{body(rng)}\n\n" for n in range(count * 2)
    )


def front_matter(rng, count):
    return f"---\nname: {rng.randrange(10**6)}\ntype: project\n---\n\n" + sections(rng, count)


def generate(project, seed):
    """Commits part of the store. Returns the lines that only private files have."""
    rng = random.Random(seed)

    def save(path, dialect):
        project.write(path, rng.choice(SAVERS)(dialect(rng, rng.choice([2, 4, 45]))))

    project.set_up_piagent()
    save(f"{STORE}/deploy--rollout,canary.md", sections)
    save(f"{STORE}/team/notes.md", rng.choice([sections, bullets, section_signs, stamps]))
    save(f"{STORE}/team/release.md", front_matter)
    save(f"{STORE}/Bad Name.md", sections)
    project.write(f"{STORE}/index.md", "# Index\n\n- [Gone](gone.md)\n- [Notes](team/notes.md)\n")
    project.commit("2026-03-04")
    project.append(IGNORE, "memory/diary--health,private.md\n")
    private = {
        HANDBOOK: piagent_notes,
        f"{LOCAL}/mine.md": rng.choice([sections, bullets, section_signs, stamps]),
        f"{STORE}/diary--health,private.md": sections,
    }
    for path, dialect in private.items():
        save(path, dialect)
    project.write(SUMMARY, f"# Summary\n\n{prose(rng)}\n")
    everything = project.files()
    private_lines = lines_of({path: everything[path] for path in (*private, SUMMARY)})
    return {line for line in private_lines if len(line) > 45}


def text_of(data):
    return data.decode("utf-16" if data.startswith(b"\xff\xfe") else "utf-8-sig")


def lines_of(files):
    return {line.rstrip("\r") for data in files.values() for line in text_of(data).split("\n")}
