import ast
import subprocess
import sys
from pathlib import Path

import eks_platform


def test_every_name_that_a_type_checker_sees_can_be_imported():
    tree = ast.parse(Path(eks_platform.__file__).read_text())
    typed = {
        name.asname for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and node.level for name in node.names
    }
    assert typed == set(eks_platform.__all__)
    assert all(getattr(eks_platform, name).__name__ == name for name in typed)


def test_the_program_loads_no_provider_sdk_before_the_config_is_checked():
    code = "import sys, eks_platform.program; print([name for name in sys.modules if name.startswith('pulumi_')])"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
