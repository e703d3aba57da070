import pytest
from support import write_project


@pytest.fixture
def root(tmp_path):
    project = """
        --- shapes.cpp
        int area(int side) { return side * side; }
        int volume(int side) { return area(side) * side; }
    """
    return str(write_project(tmp_path.resolve() / "project", project))
