import codecs
import gzip
import io
import random

import pytest

from dashgen.demo.endpoints import exposition
from dashgen.demo.sim.fleet import ScrapedSample
from dashgen.doctor.exposition import MAX_LINE, Damage, read_samples
from dashgen.dsl.errors import DashgenError

TEXT = (
    "# HELP level A level.\n"
    "# TYPE level counter\n"
    'level{gpu="0",model="A \\"big\\" one, {new}"} 1.5e+03 1723621883587\n'
    "\n"
    "plain NaN\n"
)
SAMPLES = [("level", {"gpu": "0", "model": 'A "big" one, {new}'}), ("plain", {})]


def read(content, damage=None):
    content = content.encode() if isinstance(content, str) else content
    return [(name, dict(labels)) for name, labels in read_samples(io.BytesIO(content), "f", damage or Damage())]


SAVED = {
    "clean": TEXT,
    "BOM": codecs.BOM_UTF8 + TEXT.encode(),
    "CRLF": TEXT.replace("\n", "\r\n"),
    "CR": TEXT.replace("\n", "\r"),
    "no last newline": TEXT.rstrip(),
    "PowerShell": TEXT.replace("\n", "\r\n").encode("utf-16"),
    "gzip": gzip.compress(TEXT.encode()),
    "gzip of UTF-16": gzip.compress(TEXT.encode("utf-16")),
    "indented": "".join(f"    {line}  " for line in TEXT.splitlines(keepends=True)),
    "prompt": "me@node:~$ curl -s localhost:9400/metrics | head -n 5\n" + TEXT,
    "curl -i": "HTTP/1.1 200 OK\nContent-Type: text/plain\nContent-Length: 140\n\n" + TEXT,
    "no TYPE": TEXT.partition("counter\n")[2],
    "OpenMetrics": TEXT.replace("1723621883587", '1723621883.5 # {trace="a b"} 1 2') + "# EOF\n",
    "quoted names": TEXT.replace('level{gpu="0"', '{"level", "gpu" = "0"'),
    "last comma": TEXT.replace('{new}"}', '{new}",}'),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_scrape_reads_the_same_however_it_was_saved(form):
    damage = Damage()
    assert read(SAVED[form], damage) == SAMPLES  # and a counter's name gains no _total
    assert damage.count == 0


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('level{gpu="0 1', "not closed"),
        ("level{gpu=0} 1", 'name="value"'),
        ('level{a="1",a="2"} 1', "twice"),
        ('level{gpu="0"}', "a number"),
        ("level one", "a number"),
        ('{gpu="0"} 1', "one name"),
    ],
)
def test_a_broken_line_is_skipped_and_named(line, reason):
    damage = Damage()
    assert read(f"first 1\n{line}\nlast 2\n", damage) == [("first", {}), ("last", {})]
    assert damage.count == 1
    assert damage.first[0].startswith("f:2: ")
    assert reason in damage.first[0]


def test_a_line_over_the_limit_is_one_broken_line_and_later_numbers_are_right():
    damage = Damage()
    assert len(read(f"first 1\n{'x' * (3 * MAX_LINE)} 1\nbad\nlast 2\n", damage)) == 2
    assert [place.split(": ")[0] for place in damage.first] == ["f:2", "f:3"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "holds no samples"),
        ("# HELP a b\n", "holds no samples"),
        ('{"status": "success"}', "holds no samples .line 1"),
        ("\n<!DOCTYPE html>\n<p>Log in</p>", "web page"),
        (gzip.compress(TEXT.encode())[:-9], "cut short"),
        ("a 1\n" + "?\n" * 10_001, "over 10,000 broken lines"),
    ],
    ids=range(6),
)
def test_what_is_no_scrape_is_refused(content, message):
    with pytest.raises(DashgenError, match=message):
        read(content)


def test_a_file_is_read_only_as_far_as_needed():
    stream = io.BytesIO(b"a 1\n" * 1_000_000)
    next(read_samples(stream, "f", Damage()))
    assert stream.tell() < 200_000


def test_any_label_value_survives_a_round_trip():
    rng = random.Random(1)
    for _ in range(300):
        labels = {f"l{n}": "".join(rng.choices('ab"\\\n{},= #né\t', k=rng.randrange(8))) for n in range(3)}
        assert read(exposition([ScrapedSample("m", labels, rng.random())])) == [("m", labels)]


def test_no_damage_to_a_file_crashes_the_reader():
    rng = random.Random(2)
    originals = [each.encode() if isinstance(each, str) else each for each in SAVED.values()]
    outcomes = set()
    for _ in range(3000):
        content = bytearray(rng.choice(originals))
        for _ in range(rng.randrange(1, 6)):
            start = rng.randrange(len(content) + 1)
            piece = rng.choice([rng.randbytes(2), b'"', b"\\", b"{", b"}", b"\n", b"\0", b"\xff\xfe", b""])
            content[start : start + rng.choice([0, 1, 5, 999])] = piece
        try:
            outcomes.add(all(name for name, _ in read(bytes(content))))
        except DashgenError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}
