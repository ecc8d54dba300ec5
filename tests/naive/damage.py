"""Damaged copies of a file, for fuzzing the readers."""

from hypothesis import strategies as st

_PIECES = [
    *",;\t \n\r\"'{}%?#<>/=&-.\\\0ä€",
    *["", "nan", "inf", "1e999", "1e308", "-1", "0", "1,234", "9" * 30, "2024-13-45", "@data\n"],
]


@st.composite
def damaged(draw, content):
    """The content as bytes, with a few stretches cut out, replaced or repeated."""
    raw = content.encode() if isinstance(content, str) else content
    pieces = st.sampled_from(_PIECES).map(str.encode) | st.binary(max_size=3)
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(raw)))
        stop = start + draw(st.sampled_from([0, 0, 1, 1, 3, 20, len(raw)]))
        raw = raw[:start] + draw(pieces | st.just(raw[start:stop] * 2)) + raw[stop:]
    return raw
