"""Makes git see exactly some more files, or some fewer."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from pi_memlint import paths
from pi_memlint.edits.ignore_files import append_rules, ignore_file_for, read_text, rule_for
from pi_memlint.errors import UserError
from pi_memlint.model import Edit
from pi_memlint.repair.draft import Draft
from pi_memlint.stores.layout import Layout
from pi_memlint.text import Lines

Layouts = Mapping[str, Layout]
"""Paths, each with the layout of its project."""


def expose(draft: Draft, wanted: Layouts) -> None:
    """Un-ignore some paths, and the ignore files that say so, for teammates to get too."""
    if not wanted:
        return
    before = draft.workspace.view
    opened = _unignore(draft, wanted)
    layout = next(iter(wanted.values()))
    by_folder = {layout.folder: layout for layout in wanted.values()}
    ignore_files = {
        path: next((by_folder[f] for f in paths.ancestors(path) if f in by_folder), layout)
        for path in draft.changed()
        if paths.name_of(path) == ".gitignore"
    }
    opened += _unignore(draft, ignore_files)
    after = draft.workspace.view
    for neighbour in _inside(draft, opened):
        is_meant = neighbour in wanted or paths.name_of(neighbour) == ".gitignore"
        if (
            not is_meant
            and before.is_hidden_from_git(neighbour)
            and not after.is_ignored(neighbour)
        ):
            raise UserError(
                f"un-ignoring {next(iter(wanted))} would expose {neighbour} too, through a `!` "
                "line in an ignore file. Remove that line first."
            )


def hide(draft: Draft, wanted: Layouts) -> None:
    """Take back the lines that un-ignore some paths, and ignore those that nothing else does."""
    negations: dict[str, set[str]] = defaultdict(set)
    for path in wanted:
        for folder in ("", *paths.ancestors(path)):
            ignore_file = paths.join(folder, ".gitignore")
            negations[ignore_file].add(f"!{rule_for(ignore_file, path)}")
    removals = []
    for ignore_file, unwanted in negations.items():
        text = read_text(draft.workspace.view, ignore_file)
        lines = Lines(text)
        for number, line in enumerate(text.split("\n"), 1):
            if line.rstrip() in unwanted:
                start, end = lines.span(number)
                removals.append(Edit(ignore_file, (start, min(end + 1, len(text))), ""))
    draft.apply(removals)
    if ignores := draft.workspace.view.ignores:
        visible = (path for path in wanted if not ignores.ignores_for_everyone(path))
        files = ((_deciding_file(draft, wanted[path], path), path) for path in visible)
        _append(draft, ((file, rule_for(file, path)) for file, path in files))
    for path in wanted:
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


def _unignore(draft: Draft, wanted: Layouts) -> list[str]:
    """Un-ignore paths, and return the folders opened for them, whose other content stays
    ignored."""
    folders = {
        f"{folder}/": layout for path, layout in wanted.items() for folder in paths.ancestors(path)
    }
    opened = []
    for depth in sorted({folder.count("/") for folder in folders}):
        view, lines = draft.workspace.view, []
        for folder in (f for f in folders if f.count("/") == depth and view.is_ignored(f)):
            ignore_file = _deciding_file(draft, folders[folder], folder)
            rule = rule_for(ignore_file, folder)
            lines += [(ignore_file, f"!{rule}"), (ignore_file, f"{rule}*")]
            opened.append(folder.rstrip("/"))
        _append(draft, lines)
    view, lines = draft.workspace.view, []
    for path, layout in wanted.items():
        ignore_file = _deciding_file(draft, layout, path)
        rule = rule_for(ignore_file, path)
        # Piagent appends its rule again whenever it is missing, which would outrank our exception.
        is_piagents = layout.is_piagent and path in layout.personal_files
        if is_piagents and rule not in map(str.strip, read_text(view, ignore_file).split("\n")):
            lines += [(ignore_file, rule), (ignore_file, f"!{rule}")]
        elif view.is_ignored(path):
            lines.append((ignore_file, f"!{rule}"))
    _append(draft, lines)
    if hidden := next(filter(draft.workspace.view.is_ignored, wanted), None):
        raise UserError(f"git would still ignore {hidden}; `git check-ignore -v` shows why.")
    return opened


def _append(draft: Draft, lines: Iterable[tuple[str, str]]) -> None:
    """Add each line to its ignore file, in one step: every step reads all memory again."""
    by_file: dict[str, list[str]] = defaultdict(list)
    for ignore_file, line in lines:
        by_file[ignore_file].append(line)
    if by_file:
        draft.apply(
            [append_rules(draft.workspace.view, file, *added) for file, added in by_file.items()]
        )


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
    with_exceptions = (f for f in opened if "!" in read_text(view, f"{f}/.gitignore"))
    return [path for folder in with_exceptions for path in view.below(folder)]
