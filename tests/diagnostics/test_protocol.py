import contextlib
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bearings.diagnostics import source
from bearings.diagnostics.drivers import wire
from bearings.diagnostics.protocol import read_message


def test_chatter_before_a_header_and_other_headers_are_passed_over():
    stream = io.BytesIO(b'starting up\n\ncontent-length: 11\r\nContent-Type: x\r\n\r\n{"id":"\xc3\xa9"}Content-Len')
    assert (read_message(stream), read_message(stream)) == ({"id": "é"}, None)


@pytest.mark.parametrize("sent", [b"Content-Length: 999999999999\r\n\r\n", b"Content-Length: 2\r\n\r\n[]"])
def test_nonsense_is_refused(sent):
    with pytest.raises(ValueError):
        read_message(io.BytesIO(sent))


@given(st.lists(st.sampled_from([b"Content-Length: ", b"2", b"9", b"\r\n", b"{}", b'{"', b"\xff", b"-"]), max_size=12))
def test_any_bytes_give_a_message_the_end_or_a_refusal(pieces):
    with contextlib.suppress(ValueError):
        assert read_message(io.BytesIO(b"".join(pieces))) in ({}, None)


@given(st.text(st.characters(exclude_categories=["Cs"]), max_size=8), st.integers(0, 8))
def test_columns_survive_the_trip_to_a_server(line, offset):
    column = min(offset, len(line)) + 1
    assert source.column_of(line, source.units_before(line, column)) == column


@given(st.text(st.characters(exclude_categories=["Cs"]), max_size=8))
def test_paths_survive_the_trip_to_a_server(name):
    assert wire.path_of(wire.uri_of("/" + name)) == "/" + name
