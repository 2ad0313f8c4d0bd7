import shlex

from hypothesis import given, settings
from hypothesis import strategies as st

from pcascope.exports.flags import command_line


def test_ordinary_names_get_the_quotes_that_every_shell_knows():
    words = ["my table.csv", "--where", "age>=18", "--exclude", "Coût (€)", "--name", "1=it's", "a,b", ""]
    assert command_line(words) == (
        '"my table.csv" --where "age>=18" --exclude "Coût (€)" --name "1=it\'s" "a,b" ""'
    )


@settings(derandomize=True)
@given(st.lists(st.text("ab $`\"'\\!%&\n*é")))
def test_a_posix_shell_reads_the_same_words_and_expands_none(words):
    assert shlex.split(command_line(words)) == words
    for word in words:
        assert command_line([word]).startswith("'") == bool(set(word) & set('$`"\\!\n'))
