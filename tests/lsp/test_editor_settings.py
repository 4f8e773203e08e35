"""What is taken from the settings that an editor sends."""

from dfyaudit.lsp.settings import Settings, read_settings


def test_the_settings_of_another_tool_are_not_taken_for_ours():
    assert read_settings({"other": {"verify": False}}) is None
    assert read_settings({"other": {}, "codeLens": False}) == Settings(code_lens=False)
