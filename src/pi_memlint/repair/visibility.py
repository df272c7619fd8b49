"""Makes git see exactly one more file, or one fewer."""

from pi_memlint import paths
from pi_memlint.edits.ignore_files import append_rules, ignore_file_for, ignore_text, rule_for
from pi_memlint.errors import UserError
from pi_memlint.model import Edit
from pi_memlint.repair.draft import Draft
from pi_memlint.stores.layout import Layout
from pi_memlint.text import Lines


def expose(draft: Draft, layout: Layout, path: str) -> None:
    """Un-ignore `path`, and the ignore files that say so, for teammates to get too."""
    before = draft.workspace.view
    is_piagents = layout.is_piagent and path in layout.personal_files
    opened = _unignore(draft, layout, path, keep_rule=is_piagents)
    for ignore_file in [p for p in draft.changed() if paths.name_of(p) == ".gitignore"]:
        opened += _unignore(draft, layout, ignore_file)
    after = draft.workspace.view
    for neighbour in _inside(draft, opened):
        is_meant = neighbour == path or paths.name_of(neighbour) == ".gitignore"
        if (
            not is_meant
            and before.is_hidden_from_git(neighbour)
            and not after.is_ignored(neighbour)
        ):
            raise UserError(
                f"un-ignoring {path} would expose {neighbour} too, through a `!` line in an ignore "
                "file. Remove that line first."
            )


def hide(draft: Draft, layout: Layout, path: str) -> None:
    """Take back the line that un-ignores `path`, and add one that ignores it if none does."""
    view = draft.workspace.view
    removals = []
    for folder in ("", *paths.ancestors(path)):
        ignore_file = paths.join(folder, ".gitignore")
        text, negation = ignore_text(view, ignore_file), f"!{rule_for(ignore_file, path)}"
        lines = Lines(text)
        spans = (
            lines.span(n) for n, line in enumerate(text.split("\n"), 1) if line.rstrip() == negation
        )
        removals += [
            Edit(ignore_file, (start, min(end + 1, len(text))), "") for start, end in spans
        ]
    draft.apply(removals)
    view = draft.workspace.view
    if view.ignores and not view.ignores.ignores_for_everyone(path):
        ignore_file = _deciding_file(draft, layout, path)
        draft.apply([append_rules(view, ignore_file, rule_for(ignore_file, path))])
    require_hidden(draft, path)


def require_hidden(draft: Draft, path: str) -> None:
    view = draft.workspace.view
    if view.ignores and not view.is_ignored(path):
        rule = view.ignores.rule(path)
        cause = (
            f"the line `{rule.pattern}` in {rule.source} un-ignores it"
            if rule
            else "no rule reaches it"
        )
        raise UserError(f"git would not ignore {path}: {cause}. Nothing was changed.")


def _unignore(draft: Draft, layout: Layout, path: str, *, keep_rule: bool = False) -> list[str]:
    """Un-ignore a path, and return the folders opened for it, whose other content stays ignored."""
    opened = []
    for folder in reversed(list(paths.ancestors(path))):
        if draft.workspace.view.is_ignored(f"{folder}/"):
            ignore_file = _deciding_file(draft, layout, f"{folder}/")
            rule = rule_for(ignore_file, f"{folder}/")
            draft.apply([append_rules(draft.workspace.view, ignore_file, f"!{rule}", f"{rule}*")])
            opened.append(folder)
    view, ignore_file = draft.workspace.view, _deciding_file(draft, layout, path)
    rule = rule_for(ignore_file, path)
    # Piagent appends its rule again whenever it is missing, which would outrank our exception.
    lacks_rule = keep_rule and rule not in map(
        str.strip, ignore_text(view, ignore_file).split("\n")
    )
    if lacks_rule or view.is_ignored(path):
        lines = (rule, f"!{rule}") if lacks_rule else (f"!{rule}",)
        draft.apply([append_rules(view, ignore_file, *lines)])
    if draft.workspace.view.is_ignored(path):
        raise UserError(f"git would still ignore {path}; `git check-ignore -v` shows why.")
    return opened


def _deciding_file(draft: Draft, layout: Layout, path: str) -> str:
    """The ignore file whose last line would settle the matter for `path`."""
    ignores = draft.workspace.view.ignores
    rule = ignores.rule(path) if ignores else None
    candidates = [".gitignore", ignore_file_for(layout, path)]
    candidates += [rule.source] if rule and not rule.is_personal else []
    above = (
        file
        for file in candidates
        if paths.is_within(paths.parent(path.rstrip("/")), paths.parent(file))
    )
    return max(above, key=len)


def _inside(draft: Draft, opened: list[str]) -> list[str]:
    """The files that opening these folders may expose: only a `!` line inside one can do so."""
    view = draft.base.view
    with_exceptions = (f for f in opened if "!" in ignore_text(view, f"{f}/.gitignore"))
    return [path for folder in with_exceptions for path in view.below(folder)]
