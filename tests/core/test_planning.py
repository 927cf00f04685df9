import random

from hypothesis import given
from hypothesis import strategies as st

from stillruns.api import CodeFacts, Declaration, LeftOut, Need, Source, Step, Survey
from stillruns.planning import make_plan


def step(path, basis="script", **fields):
    return Step(path, "any", f"run {path}", basis, "A reason.", **fields)


def plan(*steps, **fields):
    return make_plan(Survey(Source("."), steps=steps, **fields))


def order(result):
    return [planned.step.path for planned in result.steps]


def test_numbers_order_steps_across_languages():
    steps = [step("10_plot.py"), step("2_model.ipynb", "document"), step("1_clean.sh")]
    assert order(plan(*steps)) == ["1_clean.sh", "2_model.ipynb", "10_plot.py"]


def test_what_writes_a_file_runs_before_what_reads_it():
    facts = (CodeFacts("analyse.py", reads=("x.csv",)), CodeFacts("prepare.py", writes=("x.csv",)))
    assert order(plan(step("analyse.py"), step("prepare.py"), facts=facts))[0] == "prepare.py"


def test_a_write_by_an_imported_module_counts_for_its_step():
    facts = (
        CodeFacts("a.py", reads=("x.csv",)),
        CodeFacts("b.py", uses=("saving.py",)),
        CodeFacts("saving.py", writes=("x.csv",), uses=("b.py",)),
    )
    assert order(plan(step("a.py"), step("b.py"), facts=facts)) == ["b.py", "a.py"]


def test_the_authors_numbers_overrule_data_flow():
    facts = (CodeFacts("1.py", reads=("x.csv",)), CodeFacts("2.py", writes=("x.csv",)))
    assert order(plan(step("2.py"), step("1.py"), facts=facts)) == ["1.py", "2.py"]


def test_a_manifest_is_the_whole_plan():
    result = plan(step("a.py", "manifest"), step("b.py", "readme"), step("c.ipynb", "document"))
    assert order(result) == ["a.py"]
    assert {item.path for item in result.left_out} == {"b.py", "c.ipynb"}


def test_a_readme_displaces_loose_scripts_but_not_notebooks():
    result = plan(step("z.py", "readme"), step("a.py"), step("b.ipynb", "document"), step("z.py"))
    assert order(result) == ["z.py", "b.ipynb"]
    assert result.left_out == (LeftOut("a.py", "The README's commands do not run it."),)


def test_a_notebook_that_a_driver_runs_is_not_run_twice():
    result = plan(step("all.sh", "driver", uses=("a.ipynb",)), step("a.ipynb", "document"))
    assert order(result) == ["all.sh"]
    assert result.left_out[0].reason == "It is run by `run all.sh`."


def test_a_readme_that_only_builds_leaves_the_scripts_planned():
    result = plan(step("a.py"), step("Makefile", "readme", role="build"))
    assert order(result) == ["Makefile", "a.py"]


def test_each_step_takes_the_nearest_and_highest_declarations():
    def declaration(path, folder, rank):
        return Declaration(path, folder, "python", rank, (Need("pypi", path),))

    declarations = (
        declaration("requirements.txt", ".", 10),
        declaration("uv.lock", ".", 30),
        declaration("b/requirements.txt", "b", 10),
        declaration("b/setup.py", "b", 10),
    )
    result = plan(step("a/x.py"), step("b/deep/y.py"), step("z.py"), declarations=declarations)
    assert [result.stacks[planned.stack].declared_in for planned in result.steps] == [
        ("uv.lock",),
        ("b/requirements.txt", "b/setup.py"),
        ("uv.lock",),
    ]


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 7))), st.integers())
def test_any_data_flow_gives_every_step_once_in_one_order(edges, seed):
    names = [f"s{number}.py" if number % 2 else f"{number}.py" for number in range(8)]
    facts = [CodeFacts(names[a], writes=(f"{a}-{b}",)) for a, b in edges]
    facts += [CodeFacts(names[b], reads=(f"{a}-{b}",)) for a, b in edges]
    shuffled = random.Random(seed).sample(names, len(names))
    result = order(plan(*map(step, shuffled), facts=tuple(facts)))
    assert sorted(result) == sorted(names)
    assert result == order(plan(*map(step, names), facts=tuple(facts)))
