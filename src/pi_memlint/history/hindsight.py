"""Reads history for the claims that today's code does not bear out: did they hold when written?"""

from collections import defaultdict
from collections.abc import Collection, Mapping

from pi_memlint import paths
from pi_memlint.history.code import Code, Holders, Reader, key_of
from pi_memlint.history.declarations import is_source
from pi_memlint.history.past import Past
from pi_memlint.history.statements import KINDS
from pi_memlint.history.timeline import Timeline, changed_since
from pi_memlint.history.verdicts import BY_WORD, STAGED, Question, Statement, Verdict, Written

_UNKNOWN = "what the code held when notes were written"
Case = tuple[Statement, Verdict]


class Hindsight:
    """Puts questions to git in a few commands, however many they are."""

    def __init__(self, past: Past, now: Code, reader: Reader) -> None:
        self._past = past
        self._now = now
        self._reader = reader
        self._then: dict[str, Code] = {}
        self.undecided: set[Question] = set()
        """Those that this clone lacks the history for."""
        self.provisional: set[Question] = set()
        """Those whose answer the next commit may change."""

    def judge(self, asked: Mapping[Question, list[str]]) -> dict[Question, Verdict]:
        """The verdicts on those that held. `asked` gives today's files that bear on each."""
        fails = {
            s: self._fails(s, files)
            for s, files in {q.statement: f for q, f in asked.items()}.items()
        }
        doubted = [question for question in asked if fails[question.statement]]
        self.undecided = set(doubted)
        repository, verdicts = self._past.repository, dict[Question, Verdict]()
        with repository.unless_missing(_UNKNOWN):
            verdicts = self._broken(doubted, asked) if doubted else {}
            if self._reader.missing:
                repository.gaps.add(_UNKNOWN)
                self._lacking_source(verdicts)
        return verdicts

    def _fails(self, statement: Statement, files: list[str]) -> bool:
        kind = KINDS.get(statement.kind)
        return not (kind and any(kind.stands(statement, p, self._now.text(p)) for p in files))

    def _broken(
        self, doubted: list[Question], files: Mapping[Question, list[str]]
    ) -> dict[Question, Verdict]:
        past = self._past
        commits = self._commits_of({question.written for question in doubted})
        code = self._code_at({commit for found in commits.values() for commit in found})
        self._search(code, doubted, commits)
        verdicts = {}
        for question in doubted:
            when = commits[question.written]
            found = (self._verdict(question.statement, code[c], files[question]) for c in when)
            if verdict := next(filter(None, found), None):
                verdicts[question] = verdict
            if past.tip in when or not when:
                self.provisional.add(question)
            if past.repository.shallow and not when:
                past.history.unknown.add("this clone is shallow")
        explained = self._explained(verdicts)
        # A deeper fetch changes what is known, and leaves the tip where it is.
        is_sure = not (past.repository.shallow or past.repository.gaps or self._reader.missing)
        self.undecided -= set(doubted) if is_sure else set()
        return explained

    def _code_at(self, commits: set[str]) -> dict[str, Code]:
        """Each commit's versions of the files that have changed since."""
        past = self._past
        if new := commits - self._then.keys():
            with_staged = past.view.moment != "committed"
            trees = changed_since(past.repository, new, past.tip, with_staged=with_staged)
            for commit, tree in trees.items():
                self._then[commit] = Code(tree, self._reader, past.memory_folders, past.cache)
        return self._then

    def _commits_of(self, lines: Collection[Written]) -> dict[Written, list[str]]:
        """The commits at which each line may have been true."""
        past, commits = self._past, {}
        for line in lines:
            origin = line.file.tracked and past.history.origins.of_line(line.file, line.text)
            if origin and not line.verified >= (origin.day.toordinal() if origin.day else 1):
                parents = past.repository.parents_and_time(origin.commit)[0]
                commits[line] = [origin.commit, *parents[:1]] if origin.day else []
        others = [line for line in lines if line not in commits]
        if others:
            days = (line.verified or line.day for line in others)
            timeline = Timeline(past.repository, past.tip, days, (line.sighting for line in others))
            commits |= {line: _uncommitted(line, timeline) for line in others}
        return commits

    def _search(
        self, code: dict[str, Code], doubted: list[Question], commits: dict[Written, list[str]]
    ) -> None:
        by_word = [question for question in doubted if question.statement.kind in BY_WORD]
        words = {question.statement.name for question in by_word}
        holders: Holders = {key_of(word): [] for word in words}
        versions = [code[commit] for commit in {c for q in by_word for c in commits[q.written]}]
        sources = {i for then in versions for i, path in then.objects.items() if is_source(path)}
        self._reader.search(sources, holders, words)
        for then in versions:
            then.holders = holders

    def _verdict(self, statement: Statement, then: Code, files: list[str]) -> Verdict | None:
        if statement.kind == "path":
            readings = (paths.join(folder, statement.name) for folder in (*statement.context, ""))
            path = next(filter(then.tree.has, readings), None) or then.tree.ending_in(
                statement.name
            )
            return Verdict(path, "") if path else None
        kind = KINDS[statement.kind]
        for path in then.bearing_on(statement):
            if kind.held(statement, path, text := then.text(path)):
                instead = kind.instead(statement, (path, text), self._now, files)
                return None if instead is None else Verdict(path, instead)
        return None

    def _explained(self, verdicts: dict[Question, Verdict]) -> dict[Question, Verdict]:
        """The verdicts, each with the commit that made its statement untrue."""
        if not verdicts:
            return {}
        cases = {(question.statement, verdict) for question, verdict in verdicts.items()}
        gone = {case for case in cases if case[0].kind == "path"}
        found = self._removals(gone) | self._changes(cases - gone)
        explained = {q: found.get((q.statement, verdict)) for q, verdict in verdicts.items()}
        return {question: verdict for question, verdict in explained.items() if verdict}

    def _removals(self, cases: set[Case]) -> dict[Case, Verdict]:
        if not cases:
            return {}
        removed = self._past.history.removed
        removed.learn(verdict.path for _, verdict in cases)
        return {
            (statement, verdict): Verdict(
                path, removed.new_name(path) or "", event.commit, str(event.day)
            )
            for statement, verdict in cases
            if (event := removed.removal(path := verdict.path))
        }

    def _changes(self, cases: set[Case]) -> dict[Case, Verdict]:
        past, found = self._past, {case: case[1] for case in cases}
        head = self._code_at({past.tip})[past.tip]
        head.holders = {key_of(s.name): [] for s, _ in cases if s.kind in BY_WORD}
        self._reader.search(head.objects, head.holders)
        pending: dict[str, list[Case]] = defaultdict(list)
        for statement, verdict in cases:
            stands = KINDS[statement.kind].stands
            if any(stands(statement, p, head.text(p)) for p in head.bearing_on(statement)):
                found[statement, verdict] = verdict._replace(commit=STAGED)
            else:
                pending[verdict.path].append((statement, verdict))
        if pending:
            # A clone that cannot name the commit still knows that the statement is untrue.
            with past.repository.unless_missing(_UNKNOWN):
                self._in_log(pending, found)
        return found

    def _in_log(self, pending: dict[str, list[Case]], found: dict[Case, Verdict]) -> None:
        """Name the newest commit before which each case's file still kept it true."""
        from pi_memlint.history.log import commits, pathspecs_for

        arguments = ("--no-renames", "--topo-order", "--diff-filter=MD", self._past.tip)
        for commit in commits(self._past.repository, arguments, pathspecs_for(pending)):
            for change in commit.changes:
                for case in list(pending.get(change.path, ())):
                    text = self._reader.text(change.earlier[0])
                    if KINDS[case[0].kind].stands(case[0], change.path, text):
                        found[case] = case[1]._replace(commit=commit.id, day=str(commit.day))
                        pending[change.path].remove(case)
            if not any(pending.values()):
                return

    def _lacking_source(self, verdicts: dict[Question, Verdict]) -> None:
        """Drop what a file of today that this clone lacks could prove wrong."""
        lacking = [self._now.objects[i] for i in self._reader.missing if i in self._now.objects]
        if any(is_source(path) or path in self._now.manifests for path in lacking):
            for question in [q for q in verdicts if q.statement.kind != "path"]:
                del verdicts[question]


def _uncommitted(line: Written, timeline: Timeline) -> list[str]:
    """The commits at which a line may have been true, by its sighting and its entry's days."""
    seen, following = timeline.at_sighting(line.sighting)
    if not line.verified:
        by_day = timeline.at_end_of(line.day, or_soon_after=True)
    elif line.sighting.day > line.verified:
        by_day = timeline.at_end_of(line.verified)
    else:
        # It was seen on the day of verifying, and that settled all before, staged changes too.
        by_day, seen = [], None if line.sighting.was_staging else seen
    return list(dict.fromkeys(filter(None, (seen, following, *by_day))))
