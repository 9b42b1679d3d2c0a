"""Files that hold a result for review. `UPDATE_GOLDEN=1 pytest ...` rewrites them."""

import os


def updating():
    return bool(os.environ.get("UPDATE_GOLDEN"))


def assert_matches(path, text):
    if updating():
        path.write_text(text)
    assert text == path.read_text(), f"{path.name} differs. If that is meant, run with UPDATE_GOLDEN=1 and review it."
