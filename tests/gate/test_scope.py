import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from towercore.model.scope import Scope, normalise

NAMES = ["a", "b", "A", "ab", "a.py", "[a]", "a b", "!a", "#", "é", "e\u0301"]
PIECES = [*NAMES, "*", "**", "?", "a*", "*b", "*.py", "?*", "a**b", "{a,b}", "{a/b,*}", "{,a}b"]


def scope(*globs, shared=(), ignore_case=False):
    return Scope([*map(normalise, globs)], shared, ignore_case)


@pytest.mark.parametrize(
    ("globs", "inside", "outside"),
    [
        (["README.md"], ["README.md"], ["docs/README.md", "README.mdx"]),
        (["*.py"], ["a.py", ".py"], ["src/a.py", "a.py/b"]),
        (["**/*.py"], ["a.py", "src/a/b.py", "new\nline/a.py"], ["a.pyc", "a.py\n"]),
        *(([it], ["src/a", "src/a/b/c"], ["src/ab", "x/src/a/b"]) for it in ("src/a", "src/a/", "src/a/**")),
        (["src/**/*.py"], ["src/x.py", "src/a/b/x.py"], ["x.py"]),
        (["."], ["a", ".hidden/b"], []),
        (["src/*"], ["src/a"], ["src/a/b", "src"]),
        (["src/*/"], ["src/a/b"], ["src/a"]),
        (["{src,lib}/*.{py,ts}"], ["lib/a.ts", "src/a.py"], ["src/a.js"]),
        (["app/[id]/**"], ["app/[id]/page"], ["app/i/page"]),
        ([".\\src\\a"], ["src/a/b"], ["src/b"]),
        (["!src/keys", "src"], ["src/a"], ["src/keys/a"]),
        (["src", "!src/keys", "src/keys/a"], ["src/a"], ["src/keys/a"]),
    ],
)
def test_a_glob_means_what_it_says(globs, inside, outside):
    assert scope(*globs).strays([*inside, *outside]) == tuple(outside)


@pytest.mark.parametrize("glob", ["/etc", "../a", "a/../b", "C:\\a", "~/a", "{a,/b}", "", "!"])
def test_a_glob_that_leaves_the_repository_is_refused(glob):
    with pytest.raises(ValueError):
        normalise(glob)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["src/a"], ["src/ab"]),
        (["*.md"], ["docs/**"]),
        (["**/*.py"], ["**/*.ts"]),
        (["src", "!src/a"], ["src/a"]),
    ],
)
def test_scopes_that_plainly_differ_are_disjoint(first, second):
    assert not scope(*first).overlap(scope(*second))


@st.composite
def scopes_about_a_path(draw):
    """Globs are mostly made from the path, or two scopes would hardly ever share it."""
    path = draw(st.lists(st.sampled_from(NAMES), min_size=1, max_size=4))

    def near():
        parts = [
            draw(
                st.sampled_from(
                    [name, name, "*", "**", f"**/{name}", f"{name[0]}*", f"?{name[1:]}", name.upper()]
                )
            )
            for name in path[: draw(st.integers(1, len(path)))]
        ]
        return f"./{'/'.join(parts)}{draw(st.sampled_from(['', '/', '/**']))}"

    anywhere = st.lists(st.sampled_from(PIECES), min_size=1, max_size=3).map(lambda it: f"./{'/'.join(it)}")

    def globs():
        excluded = [*draw(st.lists(anywhere, max_size=2)), *(near() for _ in range(draw(st.integers(0, 1))))]
        return [near(), *draw(st.lists(anywhere, max_size=2)), *(f"!{glob}" for glob in excluded)]

    return "/".join(path), globs(), globs(), draw(st.lists(anywhere.map(normalise), max_size=1))


@settings(
    max_examples=600, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck)
)
@given(scopes_about_a_path(), st.booleans())
@example(("a/b", ["a/*"], ["*/b"], []), False)
@example(("a/b", ["a/b/**"], ["a/*"], []), False)
@example(("a/b/a", ["a", "!a/*"], ["a/b/*"], []), False)
def test_two_scopes_that_both_match_a_path_are_never_called_disjoint(case, ignore_case):
    path, ours, theirs, shared = case
    first, second = (scope(*globs, shared=shared, ignore_case=ignore_case) for globs in (ours, theirs))

    if path in first and path in second and path not in Scope(shared, (), ignore_case):
        assert first.overlap(second) and second.overlap(first)
