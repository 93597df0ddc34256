"""A request is met, or the command fails."""

import json

import pytest
from harness.program import linux_only
from harness.projects import add_release, write_project


def test_a_lock_that_is_named_must_be_there(ctk):
    assert "there is no" in ctk.refuses(2, "--lock-file", "typo.lock")
    ctk("lock", "--cuda", "12.9", "--lock-file", "typo.lock")
    ctk.fetch("--lock-file", "typo.lock")


@linux_only
def test_fetch_needs_the_projects_program_or_its_lock(ctk):
    write_project(ctk.folder, 'for = ["app"]\n')
    assert "nor a lock" in ctk.refuses(2)
    ctk("run", "--cuda", "12.9", "true")
