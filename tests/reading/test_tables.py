"""Tables as people save them give the numbers of a clean one, or a message that names the cause."""

import numpy as np
import pandas as pd
import pytest

from helmholtz import InputError
from helmholtz.reading.tables.recordings import read

TIMES, X, Y = np.arange(30) / 4, np.round(np.cos(np.arange(30)), 3), np.round(np.sin(np.arange(30)), 3)
BODY = "".join(f"{t},{x},{y}\n" for t, x, y in zip(TIMES, X, Y))
CLEAN = "t,x,y\n" + BODY
KEYS = {"time": "t", "coordinates": ["x", "y"]}


@pytest.fixture
def saved(tmp_path):
    def save(text):
        (path := tmp_path / "table.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


def assert_clean(recorded):
    assert recorded.names == ("x", "y") and not recorded.recording.runs.any()
    assert np.allclose(recorded.recording.times, TIMES) and np.allclose(recorded.recording.positions, np.c_[X, Y])


@pytest.mark.parametrize("name", ["xd", "xdd", "field.velocity0", "field.header.seq"])
def test_a_logger_s_rates_and_counters_are_no_coordinates(name):
    assert_clean(read({"t": TIMES, "x": X, name: 2 * Y, "y": Y}, {})[1])


AS_SAVED = [
    CLEAN.replace(",", ";").replace(".", ","),
    CLEAN.replace(",", "\t").replace("\n", "\r\n"),
    "# t x y\n" + BODY.replace(",", "   "),
    "t (s)  x (m)  y (m)\n" + BODY.replace(",", " ").replace(".", ","),
    "\ufeffPendulum, second try\nfps,30\n\n" + CLEAN + ",,\n\n",
    "t [s],x/mm,y in mm\n" + BODY,
    "t,x,y\ns,m,m\n" + BODY.replace("\n", ",\n\n"),
    CLEAN.replace("-", "−"),
    "t,x,y\n" + "".join(reversed(BODY.splitlines(keepends=True))),
    CLEAN.replace("\n2.0,", "\nt,x,y\n# paused\n2.0,"),
    "frame,t,x,y,vx,note\n" + "".join(f"{k},{line},{k},ok\n" for k, line in enumerate(BODY.splitlines())),
    "t,x,y\n" + "".join(f"2024-05-01 12:00:{t:05.2f},{x},{y}\n" for t, x, y in zip(TIMES, X, Y)),
    "t;x;y\n" + "".join(f"01.05.2024 12:00:{t:05.2f};{x};{y}\n" for t, x, y in zip(TIMES, X, Y)),
    "t x y note\n" + BODY.replace(",", " ").replace("\n", " hit\n", 2),
    CLEAN.replace("\n2.0,", " # hit\n2.0,"),
    "t,x,y\n" + "".join(f"0:{t:05.2f},{x},{y}\n" for t, x, y in zip(TIMES, X, Y)),
]


@pytest.mark.parametrize("keys", [KEYS, {}])
@pytest.mark.parametrize("text", AS_SAVED)
def test_a_file_as_people_save_it(saved, text, keys):
    assert_clean(read(saved(text), keys)[1])


def test_without_a_header_names_go_in_order_and_numbers_choose(saved):
    assert_clean(read(saved(BODY), KEYS)[1])
    recorded = read(saved(BODY), {"time": 1, "coordinates": [3]})[1]
    assert recorded.names == ("q1",) and np.allclose(recorded.recording.positions[:, 0], Y)


@pytest.mark.parametrize("time", ["time", "Zeit (s)", "time_ms"])
def test_a_temperature_is_not_the_time(saved, time):
    assert_clean(read(saved(f"{time},x,y,T\n" + "".join(f"{row},{y}\n" for row, y in zip(BODY.split(), Y))), {})[1])


def test_arrays_and_frames():
    assert_clean(read(np.c_[TIMES, X, Y], KEYS)[1])
    assert_clean(read(pd.DataFrame({"x": X, "y": Y}, index=pd.to_datetime(1.7e9 + TIMES, unit="s")), {})[1])


def test_runs_by_a_column_by_tables_and_by_a_clock_that_is_set_back(saved):
    table = {"t": TIMES, "x": X}
    labelled = {"take": np.tile(["a", "b"], 30), "t": np.repeat(TIMES, 2), "x": np.repeat(X, 2)}
    for source, keys in (labelled, {"runs": "take"}), ([table, table], {}), (saved(CLEAN + BODY), {}):
        recording = read(source, keys)[1].recording
        assert list(np.bincount(recording.runs)) == [30, 30] and np.allclose(recording.positions[30:, 0], X)


def test_units_mark_angles(saved):
    recorded = read(saved("t,α (°),Arm angle [rad]\n" + BODY), {})[1]
    assert recorded.angles == {"alpha", "Arm_angle"} and recorded.degrees == {"alpha"}


def test_rounded_times_go_back_onto_their_grid():
    times = np.arange(300) / 30
    assert abs(read({"t": times.round(2), "x": np.sin(times)}, {})[1].recording.times - times).max() < 2e-4


@pytest.mark.parametrize(
    "text",
    [
        CLEAN + "8,,1\n9,n/a,1\n10,inf,1\n",
        CLEAN.replace(",", " ") + "8 1\n9 nan 1\n10\n",
        "-3,1,\n-2,1,\n-1,,\n" + BODY,
    ],
)
def test_rows_with_a_missing_value_are_counted(saved, text):
    recorded = read(saved(text), {})[1]
    assert (len(recorded.recording), recorded.incomplete) == (30, 3)


@pytest.mark.parametrize("middle, digits", [(1000, 0), (2000, 0), (1000, 2)])
@pytest.mark.parametrize("marks, separator", [(".,", ";"), (",.", "\t"), ("\u202f,", ";")])
def test_separators_of_thousands(saved, middle, digits, marks, separator):
    x = np.round(middle + 300 * X, digits)
    body = "".join(f"{t}{separator}{value:,.{digits}f}\n" for t, value in zip(TIMES, x))
    recorded = read(saved(f"t{separator}x\n" + body.translate(str.maketrans(",.", marks))), {})[1]
    assert np.allclose(recorded.recording.positions[:, 0], x)


def test_the_columns_of_a_video_tracker(saved):
    def names(header):
        body = "".join(f"{line},{line.partition(',')[2]}\n" for line in BODY.splitlines())
        return read(saved(f",mass A,,mass B,\n{header}\n{body}"), {})[1].names

    assert names("t,x,y,x,y") == ("x1", "y1", "x2", "y2")
    assert names("t,x,v_{x},θ,ω") == ("x", "theta")


def test_angles_in_other_units_become_radians(saved):
    recorded = read(saved("t,a (mrad),b (rev)\n" + BODY), {})[1]
    assert recorded.angles == {"a", "b"}
    assert np.allclose(recorded.recording.positions, np.c_[X / 1000, 2 * np.pi * Y])


@pytest.mark.parametrize(
    "text, keys, message",
    [
        ("", {}, "empty"),
        (CLEAN.encode("utf-16"), {}, "not UTF-8"),
        (CLEAN.replace("y", "y (µ)").encode("cp1252"), {}, "not UTF-8"),
        (CLEAN + "####,1,1\n", {}, "line 32, column 't': '####'"),
        ("t;x\n0;998\n1;1.002\n2;990\n", {}, "line 3.*thousands"),
        ("t,x\n9:58,1\n9:59,2\n10:00,1\n", {}, "hours and minutes"),
        (CLEAN.replace("y", "F (N)"), {}, "seems to hold a force"),
        (CLEAN.replace("y", "tau1"), {}, "seems to hold a force"),
        (CLEAN.replace("y", "field.effort0"), {}, "seems to hold a force"),
        ("t,x,y\n", {}, "no rows of numbers"),
        (CLEAN + "8,#DIV/0!,1\n", KEYS, "line 32, column 'x': '#DIV/0!' is not a number"),
        (CLEAN + "8,1,1,1\n", KEYS, "line 32: more values"),
        (CLEAN + "8,1,1,1,1,1\n", KEYS, "line 32: more values"),
        (CLEAN.replace(".", ","), KEYS, "decimal commas"),
        ('t,x\n0,998\n1,"1,002"\n2,990\n', {}, "line 3.*thousands"),
        (CLEAN, {"coordinates": "z"}, "'z', which is missing; the columns are 't', 'x', 'y'"),
        (CLEAN, {"coordinates": "t,x"}, "named twice"),
        (CLEAN, {"angles": "z"}, "not one of the coordinates"),
        (CLEAN, {"factors": "exp(k*x)"}, "k needs a value"),
        (CLEAN, {"dissipation": "-x'^2"}, "goes with a `lagrangian`"),
        (CLEAN.replace("t,x,y", "t,x,x"), KEYS, "each named 'x'"),
        (CLEAN.replace("t,x,y", "a,x,y"), {}, "name the column of the time"),
        (CLEAN.replace("t,x,y", "t,sin,y"), {}, "cannot name a variable"),
        (BODY, {"coordinates": "x"}, "no header"),
        ("t,x,y\n" + "".join(2 * line for line in BODY.splitlines(keepends=True)), {}, "share their time"),
    ],
)
def test_a_message_names_the_cause(saved, text, keys, message):
    with pytest.raises(InputError, match=message):
        read(saved(text), keys)


@pytest.mark.parametrize("heading", ["time (ms),x,F (N)", "t (s),x,F (kN)"])
def test_tables_are_joined_only_in_the_same_units(heading):
    frames = [pd.DataFrame(np.c_[TIMES, X, Y], columns=own.split(",")) for own in ("t (s),x,F (N)", heading)]
    with pytest.raises(InputError, match="in another unit"):
        read(frames, {"forces": {"x": "F"}})


def test_a_unit_counts_in_whichever_table_it_stands():
    frames = [pd.DataFrame(np.c_[TIMES, X], columns=["t", name]) for name in ("q", "q (deg)")]
    assert read(frames, {})[1].degrees == read(frames[::-1], {})[1].degrees == {"q"}


def test_a_short_row_in_a_list_of_runs_is_refused():
    rows = [*np.c_[TIMES, X].tolist(), [8.0]]
    with pytest.raises(InputError, match="recording 1: its rows should be of one length"):
        read([rows, rows], {})


def test_columns_of_kinds_that_no_file_gives():
    assert_clean(read({"t": TIMES.astype("float16"), "x": X.astype(bytes), "y": pd.Categorical(Y)}, {})[1])
    for label in np.float16(1), 1j, [1], b"\xff":
        assert_clean(read({"run": [label] * 30, "t": TIMES, "x": X, "y": Y}, {})[1])
    with pytest.raises(InputError, match="row 30, column 'x'"):
        read({"t": TIMES, "x": [*X[1:], b"\xff"]}, {})
