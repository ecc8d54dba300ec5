import numpy as np
import pandas as pd
import pytest
from scipy.io import arff

from lonscope import tables
from lonscope.errors import InputError

HEAD = """% A comment, with 'a quote
@RELATION 'test data'
@attribute 'größe in m' integer [1,10] % a comment
@attribute kind{ 'b, c', "it's", a, A }
@attribute class {yes, unseen, no}

@data
"""
ROWS = (
    "2.5, a, no\n% A comment\n\n?,'b, c',yes\n0 'it\\'s' no % a comment\n{1 A, 2 no}\n{0 7,1 ?}\n"
)


def test_quotes_comments_and_sparse_rows(save):
    dataset = tables.read(save(HEAD + ROWS))
    assert (dataset.features, dataset.target) == (("größe in m", "kind"), "class")
    assert dataset.frame.kind.cat.categories.tolist() == ["b, c", "it's", "a", "A"]
    np.testing.assert_array_equal(dataset.matrix.T, [[2.5, np.nan, 0, 0, 7], [2, 0, 1, 3, np.nan]])
    assert (dataset.classes, dataset.y.tolist()) == (("yes", "no"), [1, 0, 1, 1, 0])


def test_the_same_table_as_csv_has_the_same_fingerprint(save):
    head = "@relation r\n@attribute x real\n@attribute k {a,b}\n@attribute y {0,1}\n@data\n"
    rows = "0.1,a,0\n0.30000000000000004,?,1\n?,b,1\n"
    expected = tables.read(save("x,k,y\n" + rows), target="y").fingerprint
    assert tables.read(save(head + rows)).fingerprint == expected


def test_trailing_commas_are_passed_over(save):
    expected = tables.read(save(HEAD + ROWS)).fingerprint
    rows = "2.5, a, no,\n?,'b, c',yes , ,\n0 'it\\'s' no, % a comment\n{1 A, 2 no},\n{0 7,1 ?,}\n"
    assert tables.read(save(HEAD + rows)).fingerprint == expected


def test_the_rows_weights_count(save):
    file = save(
        HEAD + "1,a,no,{2}\n2,A,yes\n{0 5, 2 no}, { 0.5 }\n4,a,yes {3} % note\n9,a,no,{0}\n"
    )
    dataset = tables.read(file)
    assert (dataset.weights.tolist(), dataset.features) == ([2, 1, 0.5, 3], ("größe in m", "kind"))
    assert "--drop '{weight}'" in str(dataset.warnings[0])
    assert tables.read(file, drop="{weight}").weights is None
    other = tables.read(file, weight="größe in m")
    assert (other.weights.tolist(), other.features) == ([1, 2, 5, 4, 9], ("kind",))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEAD + "1,a\n", "Line 8 does not have one value for each of the 3 attributes"),
        (HEAD + "1,a,no\n2,z,no\n", r"does not declare \(row 9: 'z'\)"),
        (HEAD + "1,a,no,7\n", "Line 8 does not have one value"),
        (HEAD + "1,a,{2}\n", "Line 8 does not have one value"),
        (HEAD + "{3 1}\n", "Line 8 has '3 1'"),
        (HEAD + "1,a,no\nlow,a,yes\nhigh,a,no\n", "row 9: 'low'"),
        (HEAD.replace("integer", "relational"), "Line 3 is not an attribute"),
        (HEAD.replace("@data", ""), "no @data line"),
        (HEAD, "no rows"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_file_names_its_line(save, content, message):
    with pytest.raises(InputError, match=message):
        tables.read(save(content))


def test_the_2019_papers_files_equal_scipys_reading(mostert_data):
    paths = sorted(mostert_data.glob("*.arff"))
    assert len(paths) == 7
    for path in paths:
        dataset, (records, meta) = tables.read(path, trust="copies"), arff.loadarff(path)
        assert [*dataset.features, dataset.target] == meta.names()
        for name, ours in zip(meta.names(), [*dataset.matrix.T, dataset.y], strict=True):
            kind, labels = meta[name]
            theirs = records[name]
            if kind == "nominal":
                codes = pd.Index(labels).get_indexer(theirs.astype(str))
                theirs = np.where(codes < 0, np.nan, codes)
            np.testing.assert_array_equal(ours, theirs)
