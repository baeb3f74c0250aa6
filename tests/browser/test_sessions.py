"""Sessions on one server are isolated from each other."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from tests.browser.headless_session import open_session, simulate_student

# The classroom benchmark makes the same checks with thirty.
STUDENT_COUNT = 10
# Streamlit's media store identifies a file that is larger than this by a sample of its bytes.
MEDIA_SAMPLING_THRESHOLD_BYTES = 2**20


def test_concurrent_sessions_see_only_their_own_data(url):
    def count_checked_changes(student_index):
        # `simulate_student` asserts, after each change, that the page shows no other student's data.
        _, _, change_durations = simulate_student(url, student_index, pauses=[0])
        return len(change_durations)

    with ThreadPoolExecutor(STUDENT_COUNT) as pool:
        assert list(pool.map(count_checked_changes, range(STUDENT_COUNT))) == [1] * STUDENT_COUNT


def test_large_downloads_that_differ_in_one_cell_go_to_their_own_sessions(url):
    rows = [b"%d.125,%d\n" % (10**9 + index % 1000, index % 7 > 3) for index in range(80_000)]
    changed_index = 20_000
    with ExitStack() as stack:
        for changed_row in (b"1000000001.125,1\n", b"1000000002.125,1\n"):
            rows[changed_index] = changed_row
            content = b"x,y\n" + b"".join(rows)
            assert len(content) > MEDIA_SAMPLING_THRESHOLD_BYTES
            session, _ = open_session(url, stack)
            session.enter_text("Iterations", 1)
            session.upload_file("rows.csv", content)
            session.open_popover()
            _header, *downloaded_rows = session.download_file("Training rows").splitlines(keepends=True)
            assert downloaded_rows[changed_index] == changed_row
