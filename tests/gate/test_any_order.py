"""The gate's promises hold in whatever order things happen. Git is the judge of that, not Tower."""

import json
import tempfile
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

from hypothesis import HealthCheck, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule
from sandbox import Mission, sealed, write

FOLDERS = ["a", "b", "c"]
# The check fails for one word, and for two that are harmless apart. It lists the trees that it passed.
CHECK = (
    "! git grep -q broken && ! { git grep -q oil && git grep -q water; } "
    '&& git rev-parse "HEAD^{tree}" >> "$OUT/passed"'
)
folders, names = st.sampled_from(FOLDERS), st.sampled_from(["one", "two", "three"])
words = st.sampled_from(["fine", "oil", "water", "good", "broken"])
picks = st.integers(0, 5)
with_a_mission = precondition(lambda self: self.unlanded)


@dataclass
class Work:
    mission: Mission
    folder: str
    branch: str
    tree: Path
    approved: set[str] = field(default_factory=set)
    held: bool = False
    landed: str | None = None


class Landings(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.cleanup = ExitStack()
        blank = self.cleanup.enter_context(sealed(self.cleanup.enter_context(tempfile.TemporaryDirectory())))
        self.repo = blank.create(files={"a/one": "", "b/one": "", ".gitignore": "three\n"}).init()
        self.repo.check(CHECK)
        self.base = self.repo.base()
        self.works, self.edits, self.serial = {}, {}, 0

    def teardown(self):
        self.cleanup.close()

    @property
    def unlanded(self):
        return [work for work in self.works.values() if not work.landed]

    def pick(self, number):
        return self.unlanded[number % len(self.unlanded)]

    def tip(self, work):
        return self.repo.git("rev-parse", work.branch)

    def commit_in(self, checkout, path, word):
        self.serial += 1
        write(checkout, {path: f"{word} {self.serial}\n"})
        self.repo.git("add", "--force", path, cwd=checkout)
        self.repo.git("commit", "-m", word, "--", path, cwd=checkout)

    @initialize(review_required=st.sampled_from([True, False]), first=st.tuples(words, words))
    def start(self, review_required, first):
        self.review_required = review_required
        self.repo.configure(f"[review]\nrequire_review = {json.dumps(review_required)}")
        for folder, word in zip("ab", first, strict=True):
            self.plan(folder, "one", word, approve=True)

    @precondition(lambda self: len(self.unlanded) < 4)
    @rule(folder=folders, name=names, word=words, approve=st.booleans())
    def plan(self, folder, name, word, approve):
        mission = self.repo.plan(f"{folder}/**")
        made = self.repo.ok("spawn", mission, "--manual", "--early")["mission"]
        work = self.works[mission.id] = Work(mission, folder, made["branch"], Path(made["worktree"]))
        self.commit_in(work.tree, f"{folder}/{name}", word)
        mission.complete()
        if approve:
            self.review(-1, "merge")

    @with_a_mission
    @rule(pick=picks, stray=st.sampled_from([None, None, None, "c"]), name=names, word=words)
    def commit(self, pick, stray, name, word):
        work = self.pick(pick)
        self.commit_in(work.tree, f"{stray or work.folder}/{name}", word)

    @with_a_mission
    @rule(pick=picks, verdict=st.sampled_from(["merge", "merge", "hold", "fix-then-merge"]))
    def review(self, pick, verdict):
        work = self.pick(pick)
        self.repo.ok("review", work.mission, "--verdict", verdict)
        work.held = verdict != "merge"
        work.approved = set() if work.held else {self.tip(work)}

    @with_a_mission
    @rule(pick=picks)
    def rebase(self, pick):
        work = self.pick(pick)
        old, answer = self.tip(work), self.repo.tower("rebase", work.mission)
        assert self.tip(work) == answer.get("tip", old)
        if answer["ok"] and old in work.approved:
            work.approved.add(answer["tip"])

    @with_a_mission
    @rule(pick=picks)
    def run_the_checks(self, pick):
        self.repo.tower("test", self.pick(pick).mission)

    @rule(folder=st.sampled_from(["d", "d", *FOLDERS]), name=names, word=st.sampled_from(["fine", "oil"]))
    def move_the_base(self, folder, name, word):
        self.edits.pop(f"{folder}/{name}", None)
        self.commit_in(self.repo.path, f"{folder}/{name}", word)
        self.base = self.repo.base()

    @rule(folder=folders, name=names, staged=st.booleans())
    def edit_as_the_operator(self, folder, name, staged):
        self.serial += 1
        self.edits[path := f"{folder}/{name}"] = f"mine {self.serial}"
        write(self.repo.path, {path: self.edits[path]})
        if staged:
            self.repo.git("add", "--force", path)

    @with_a_mission
    @rule()
    def merge_all(self):
        self.merge("--all")

    @with_a_mission
    @rule(chosen=st.lists(picks, min_size=1, max_size=3))
    def merge_some(self, chosen):
        self.merge("M1", *(self.pick(number).mission for number in chosen))

    def merge(self, *which):
        repo = self.repo
        status = repo.git("status", "--short", "--ignored", "--untracked-files=all")
        results = repo.tower("merge", *which)["results"]
        assert repo.git("status", "--short", "--ignored", "--untracked-files=all") == status

        for line in repo.git("log", "--first-parent", "--format=%H %P", f"{self.base}..main").splitlines():
            commit, onto, tip = line.split()
            (work,) = (it for it in self.works.values() if self.tip(it) == tip)
            assert not work.landed and not work.held
            assert tip in work.approved or not self.review_required
            paths = repo.git("diff", "--name-only", "--no-renames", onto, commit).split()
            assert paths and all(path.startswith(f"{work.folder}/") for path in paths)
            work.landed = commit
        assert all(it["commit"] == self.works[it["mission_id"]].landed for it in results)
        for move in repo.git("reflog", "--format=%H:%T", "main").split():
            commit, tree = move.split(":")
            if commit == self.base:
                break
            assert tree in (repo.out / "passed").read_text().split()
        self.base = repo.base()

    @invariant()
    def the_operators_files_are_untouched(self):
        assert {path: (self.repo.path / path).read_text() for path in self.edits} == self.edits

    @invariant()
    def the_store_agrees_with_git(self):
        assert self.repo.base() == self.base
        for mission in self.repo.ok("status")["missions"]:
            landed = self.works[mission["id"]].landed
            assert (mission["status"] == "merged", mission["merged_commit"]) == (bool(landed), landed)


TestLandings = seed(1)(Landings).TestCase
TestLandings.settings = settings(
    max_examples=8,
    stateful_step_count=30,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
