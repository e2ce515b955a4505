import gzip

from PySide6.QtWidgets import QFileDialog


def test_neither_saving_nor_exporting_destroys_the_input(user, monkeypatch):
    packed = gzip.compress(b"func.func @one() {\n  func.return\n}\n")
    user.open(packed)
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(user.path), ""))
    complaints = []
    monkeypatch.setattr(user.workspace.notices, "complain", complaints.append)
    user.workspace.exporting.save_text()
    assert not user.workspace.files.save_as()
    assert not user.workspace.sessions.write(str(user.path))
    assert [each.message.endswith("choose another name") for each in complaints] == [True] * 3
    assert user.path.read_bytes() == packed
