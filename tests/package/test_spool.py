"""The spool, which moves from memory to the disk as it grows."""

from shadercc.package.pack.spool import Spool


def test_contents_keep_their_numbers_when_they_outgrow_memory():
    spool, contents = Spool(), [bytes([each]) * (3 << 20) for each in range(4)]
    for number, content in enumerate(contents):
        assert (spool.add(content), spool.add(contents[0]), spool[0] == contents[0]) == (number, 0, True)
    assert list(spool) == contents
