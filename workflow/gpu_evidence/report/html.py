from ..planning.library import code_hash


def write_report(folder, names):
    (folder / "index.html").write_text(code_hash("report"))
