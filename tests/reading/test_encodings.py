"""Plain text is read as it is, whatever the detector would make of it."""

import pytest

from raterlens import read


@pytest.mark.parametrize("name", ["+AGE-", "~{ab~}", "Zoë", "李"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_a_name_that_looks_like_another_encoding_stays_as_typed(name, encoding):
    content = f"essay,rater,score\n1,{name},1\n1,A+B-,2\n".encode(encoding)
    assert set(read(content).rater.labels) == {name, "A+B-"}
