import json

import pytest

from dashgen.cli import main
from dashgen.dsl.errors import DeclarationError
from dashgen.dsl.metric import Hardware
from dashgen.dsl.regex import RegexError, accepts, check_regex
from dashgen.dsl.site import Matcher

LONG_HOST = "gpu-nodepool-a100-production-westeurope-0001.internal"
BACKTRACKING = "([a-z0-9]+-?)+"  # Python's `re` needs hours to find that LONG_HOST does not match


@pytest.mark.parametrize(
    ("pattern", "value", "matches"),
    [
        ("a|b", "b", True),
        ("a|b", "ab", False),
        ("a", "a\n", False),
        ("a.b", "a\nb", True),
        ("x*", "", True),
        ("[[:alpha:]-]+", "neuron-monitor", True),
        ("[[:alpha:]-]+", "neuron2", False),
        (r"\p{Greek}.", "\u03b1\u03b2", True),
        (r"\d", "\u0665", False),
        (r"\Qa.b\E", "a.b", True),
        (r"\\C", r"\C", True),
        ("a.", "a\ud800", True),
        (BACKTRACKING, LONG_HOST, False),
    ],
)
def test_a_regex_matches_the_whole_value(pattern, value, matches):
    assert accepts(Matcher("l", "=~", pattern), value) is matches
    assert accepts(Matcher("l", "!~", pattern), value) is not matches


def test_equality_reads_no_regex():
    assert [accepts(Matcher("l", op, "("), value) for op in ("=", "!=") for value in "(a"] == [True, False, False, True]


@pytest.mark.parametrize(
    ("pattern", "reason"),
    [
        (r"\p{Foo}", r"unknown character class: \p{Foo}"),
        (r"a\C", r"invalid escape sequence: \C"),
        ("(?!a)", "no lookaround"),
        ("(?<=a)b", "no lookaround"),
        ("a)(b", "unexpected )"),
        (r"\Qa", r"a \Q has no \E"),
        ("\ud800", "not valid Unicode"),
    ],
)
def test_a_bad_regex_gets_a_reason_and_logs_nothing(pattern, reason, capfd):
    with pytest.raises(RegexError) as caught:
        check_regex(pattern)
    assert reason in str(caught.value)
    assert capfd.readouterr().err == ""


def test_hardware_is_matched_anywhere_in_the_model():
    assert [Hardware("x", r"\bL\d+").excludes(model) for model in ("NVIDIA L40S", "NVIDIA H100")] == [True, False]
    assert not Hardware().excludes("NVIDIA H100")
    assert not Hardware("x", BACKTRACKING + "!").excludes(LONG_HOST)
    with pytest.raises(DeclarationError, match="is no regex"):
        Hardware("x", "(A100")


def test_hardware_in_pythons_own_syntax_is_accepted_and_excludes_nothing():
    assert not Hardware("Hopper", "^(?!.*H100)").excludes("NVIDIA A100")


def settings(folder, catalog, selector):
    path = folder / "dashgen.yaml"
    path.write_text(f"catalogs: {{{catalog}: {{selector: '{selector}'}}}}\noutputs: [rule-files, scrape-configs]\n")
    return str(path)


def test_doctor_reports_on_a_selector_that_would_backtrack(tmp_path, capfd):
    scrape = tmp_path / "metrics.prom"
    scrape.write_text(f'DCGM_FI_DEV_GPU_TEMP{{gpu="0",UUID="GPU-0",modelName="L40S",Hostname="{LONG_HOST}"}} 40\n')
    config = settings(tmp_path, "dcgm", f'Hostname=~"{BACKTRACKING}"')
    main(["doctor", "-c", config, "--scrape", str(scrape), "--json"])
    assert any("selector" in finding["cause"] for finding in json.loads(capfd.readouterr().out)["findings"])


def test_an_unknown_class_is_refused_at_the_selector(tmp_path, capfd):
    config = settings(tmp_path, "neuron", r'job=~"\\p{Foo}"')
    assert main(["build", "-c", config, "-o", str(tmp_path / "out")]) == 2
    (line,) = capfd.readouterr().err.splitlines()
    assert "dashgen.yaml:1:31: catalogs.neuron.selector" in line
    assert r"unknown character class: \p{Foo}" in line


@pytest.mark.filterwarnings("error")
def test_a_posix_class_builds_quietly(tmp_path, capfd):
    config = settings(tmp_path, "neuron", 'job=~"[[:alpha:]-]+"')
    assert main(["build", "-c", config, "-o", str(tmp_path / "out")]) == 0
    out, err = capfd.readouterr()
    written = "".join(path.read_text() for path in (tmp_path / "out").rglob("*scrape*/*"))
    assert "job_name" in written
    assert "selector" not in out + err
    assert "[[:alpha:]-]+" not in written
