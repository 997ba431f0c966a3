import json
from contextlib import suppress
from decimal import Decimal

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from apps.core.errors import Refusal
from apps.runs import recipes
from apps.runs.recipes import InvalidRecipe

RECIPE = """\
name: Review 😀
slots:
  - {name: topic, question: Topic}
steps:
  - key: view
    agent: [cmo, sales]
    instruction: Look.
  - key: call
    title: Café
    kind: choice
    options: [yes, no]
    instruction: |
      Decide on {{ slots.topic }}
      from {{ view }}.
  - key: memo
    when: call.choice == yes
    instruction: Write.
"""
AS_JSON = json.dumps(yaml.load(RECIPE, yaml.BaseLoader), indent="\t")


def read(text):
    return recipes.read("review", text).recipe


def fault_in(text):
    with pytest.raises(InvalidRecipe) as caught:
        read(text)
    return str(caught.value.faults[0])


@pytest.fixture
def load(settings, tmp_path):
    settings.PROMPTS_DIR = tmp_path
    (tmp_path / "recipes").mkdir()

    def load(text, encoding="utf-8", suffix="yaml"):
        (tmp_path / "recipes" / f"review.{suffix}").write_bytes(text.encode(encoding, "ignore"))
        return recipes.load("review")

    return load


def test_a_step_fans_out_and_whatever_reads_from_it_waits_for_it():
    recipe = read(RECIPE)
    assert [(s.key, s.agent, s.title, s.round, s.needs) for s in recipe.steps] == [
        ("view-cmo", "cmo", "View: CMO", 1, ()),
        ("view-sales", "sales", "View: Sales", 1, ()),
        ("call", "assistant", "Café", 2, ("view-cmo", "view-sales")),
        ("memo", "assistant", "Memo", 3, ("call",)),
    ]
    assert (recipe.max_cost, recipe.result) == (Decimal("0.20"), "memo")
    assert recipe.steps[2].options == ("yes", "no")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("text", "suffix"), [(RECIPE, "yaml"), (AS_JSON, "json")], ids=["y", "j"])
def test_a_file_reads_the_same_however_it_was_saved(load, encoding, text, suffix):
    assert load(text.replace("\n", "\r\n"), encoding, suffix) == read(RECIPE)


def test_a_file_saved_by_windows_is_read_and_one_that_is_no_text_is_refused(load):
    western = RECIPE.replace("😀", "€")
    assert load(western, "cp1252") == read(western)
    with pytest.raises(Refusal, match=r"review is invalid\. Line 1: Save the recipe as UTF-8"):
        load("\0" + RECIPE, "utf-8")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("{{ view }}", "{{ veiw }}", "Line 14: There is no step called `veiw`"),
        ("{{ view }}", "{{ view.items }}", "Line 14: `view` stands for several steps"),
        ("{{ view }}", "{{ item }}", "Line 14: `item` means something only"),
        ("{{ view }}", "{{ view | upper }}", "Line 14: `view | upper` cannot be read"),
        ("{{ view }}", "{{ view", "Line 12: A reference opens"),
        ("slots.topic", "slots.tpoic", "Line 13: `slots.tpoic` is not listed"),
        ("Look.", "Look at {{ memo }}", "Line 7: These steps wait for each other in a cycle"),
        ("Write.", "Write {{ memo }}", "Line 17: These steps wait for each other in a cycle"),
        ("Write.", "See {{ z }}\n  - key: z", "Line 17: `memo` refers forward to `z`"),
        ("Write.", "{{ call }}", "Line 17: Put a value that begins with {{ in quotes"),
        ("Write.", "Say {{ call.items }}", "Line 17: `call` is of the kind `choice`"),
        ("Write.", "Say {{ item }}\n    for_each: call", "Line 18: `call` gives no list"),
        ("Write.", "Write.\n    for_each: [a, b]", "Line 18: Say {{ item }}"),
        ("== yes", "== maybe", "Line 16: `call` cannot choose `maybe`"),
        ("== yes", "> 3", "Line 16: Write a condition as"),
        ("key: memo", "key: call", "Line 15: Two steps are called `call`"),
        ("key: memo", "key: view-cmo", "Line 15: Two steps are called `view-cmo`"),
        ("key: memo", "key: today", "Line 15: `today` is a reserved word"),
        ("key: memo", "key: My memo", "Line 15: `key` may hold only small letters"),
        ("title: Café", "titel: Café", "Line 9: `titel` is not a field here"),
        ("title: Café", "kind: list", "Line 10: `kind` is given twice"),
        ("[yes, no]", "[yes]", "Line 11: A `choice` step needs two"),
        ("[yes, no]", "[yes, no", "Line 11: This is not valid YAML"),
        ("    title", "\ttitle", "Line 9: This is not valid YAML: indent with spaces"),
        ("Look.", "Look\0", "Line 7: Remove the control character"),
        ("Look.", '"\\ud83d"', "Line 7: This holds half of a character"),
        ("slots:", "result: view\nslots:", "Line 2: The result, `view`, is not a single step"),
        ("slots:", "max_cost: NaN\nslots:", "Line 2: `max_cost`"),
        ("name: R", "```yaml\nname: R", "Line 1: This is not valid YAML: remove the ```"),
        (RECIPE, "", "Line 1: A recipe needs a `name`"),
    ],
)
def test_an_invalid_recipe_names_the_line_at_fault(old, new, fault, newline):
    assert fault_in(RECIPE.replace(old, new).replace("\n", newline)).startswith(fault)


def test_faults_in_json_have_lines_too():
    assert fault_in(AS_JSON.replace('"Look."', '"Look.",')).startswith(
        "Line 16: This is not valid J"
    )
    assert fault_in(AS_JSON.replace('"title"', '"titel"')).startswith("Line 20: `titel`")


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 10))
WIDE = "".join(
    f"  - {{key: s{n}, for_each: [{'a,' * 20}], instruction: '{{{{item}}}}'}}\n" for n in range(4)
)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("#" * 60_001, "may have 60,000 characters"),
        ("a: " + "[" * 20_000, "nested 12 deep"),
        ('{"a": ' + "[" * 20_000 + "]" * 20_000 + "}", "nested 12 deep"),
        (LAUGHS, "aliases make this recipe too large"),
        ("a: &a {<<: *a}", "aliases make this recipe too large"),
        (f"name: Wide\nsteps:\n{WIDE}", "Line 6: A recipe may fan out to 60 steps"),
    ],
    ids=["long", "deep", "deep-json", "aliases", "self-merging", "wide"],
)
def test_a_recipe_past_a_limit_is_refused(text, cause):
    assert cause in fault_in(text)


@given(
    st.integers(0, len(RECIPE)), st.integers(0, 12), st.text(" \n\t:-[]{}&*!|'\"#.,a1", max_size=4)
)
def test_any_slip_of_the_hand_gives_a_recipe_or_a_fault(start, length, typed):
    with suppress(InvalidRecipe):
        recipe = read(RECIPE[:start] + typed + RECIPE[start + length :])
        assert all(step.key not in recipe.ancestors(step) for step in recipe.steps)


def test_a_recipe_id_is_never_a_path():
    with pytest.raises(Refusal, match="no such recipe"):
        recipes.load("../recipes/executive-team")
