from itertools import combinations

from hypothesis import assume, given, settings
from hypothesis import strategies as st
from pygit2 import reference_is_valid_name

from towercore.model.plan import Plan, branch_name, in_landing_order, materialise, rescope, upstream
from towercore.model.scope import Scope

quick = settings(max_examples=60, deadline=None, derandomize=True, database=None)
scopes = st.lists(st.sampled_from(["a", "a/b", "a/c/*.py", "b/**", "c", "**/*.md"]), min_size=1, max_size=2)


@st.composite
def plans(draw):
    """Dependencies point either way in the file, and never round in a circle."""
    ranks = draw(st.permutations(range(draw(st.integers(2, 6)))))
    outlines = [
        {
            "key": f"k{rank}",
            "title": "A change",
            "scope": draw(scopes),
            "deps": [f"k{lower}" for lower in range(rank) if draw(st.integers(0, 3)) == 0],
        }
        for rank in ranks
    ]
    return Plan.parse({"missions": outlines})


def assert_soundly_ordered(missions):
    by_id = {mission.id: mission for mission in missions}
    assert not any(id_ in upstream(id_, by_id) for id_ in by_id)
    for one, other in combinations(missions, 2):
        if Scope(one.scope).overlap(Scope(other.scope)):
            assert one.id in upstream(other.id, by_id) or other.id in upstream(one.id, by_id)


@quick
@given(plans(), plans())
def test_builds_that_may_overlap_are_ordered_without_a_cycle(first, second):
    earlier, _ = materialise(first, 1, [], Scope)
    later, _ = materialise(second, len(earlier) + 1, earlier, Scope)

    assert_soundly_ordered([*earlier, *later])


@quick
@given(plans(), st.integers(0, 5), scopes)
def test_a_change_of_scope_keeps_them_so(plan, index, scope):
    missions, _ = materialise(plan, 1, [], Scope)
    assume(index < len(missions))

    changed, _ = rescope(missions[index], scope, missions, Scope)

    assert_soundly_ordered(list({it.id: it for it in (*missions, *changed)}.values()))


@quick
@given(plans())
def test_a_mission_lands_after_its_dependencies(plan):
    landed = set()
    for mission in in_landing_order(materialise(plan, 1, [], Scope)[0]):
        assert landed >= set(mission.deps)
        landed.add(mission.id)


@quick
@given(st.text(max_size=120))
def test_every_title_gives_a_valid_branch(title):
    assert reference_is_valid_name(f"refs/heads/{branch_name('M12', title)}")
