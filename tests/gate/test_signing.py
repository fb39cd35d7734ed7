import shutil
import subprocess

import pytest
from gate_support import program, refusal
from sandbox import write

pytestmark = pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="signing needs ssh-keygen")


@pytest.fixture(params=["without hooks", "with a hook"])
def mission(repo, request):
    """Tower makes the merge commit in another way where there is a hook to run."""
    ready = repo.ready()
    repo.commit({"news": ""})
    if request.param == "with a hook":
        repo.hook("commit-msg", "true")
    return ready


def sign_with_a_new_key(repo, passphrase=""):
    key = repo.out / "key"
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", passphrase, "-f", key], check=True)
    write(repo.out, {"signers": f"* {key.with_suffix('.pub').read_text()}"})
    repo.git("config", "gpg.ssh.allowedSignersFile", repo.out / "signers")
    for setting in {"gpg.format": "ssh", "user.signingKey": key, "commit.gpgSign": "true"}.items():
        repo.git("config", *setting)


def test_every_commit_that_tower_lands_is_signed(repo, mission):
    start = repo.base()
    sign_with_a_new_key(repo)
    repo.ok("rebase", mission)
    repo.ok("merge", mission)
    repo.ok("revert", mission)
    repo.ok("merge", "M2")
    assert repo.git("log", "--format=%G?", f"{start}..main").split() == ["G"] * 4


def test_a_key_that_needs_a_passphrase_is_named_and_nothing_lands_unsigned(repo, mission):
    sign_with_a_new_key(repo, "open sesame")
    assert "passphrase" in refusal(repo, "git-failed", mission)
    assert "could not be signed" in repo.refused("git-failed", "rebase", mission)["error"]["hint"]


def test_a_signer_that_waits_for_ever_is_ended_and_named(repo, mission):
    sign_with_a_new_key(repo)
    repo.git("config", "gpg.ssh.program", program(repo, "signer", "sleep 600"))
    (result,) = repo.tower("merge", mission, "--timeout", "0.5")["results"]
    (blocker,) = result["blockers"]
    assert "time limit" in blocker["detail"] and "sign" in blocker["hint"]


def test_an_unsigned_tip_does_not_land_where_merges_verify_signatures(repo, mission):
    sign_with_a_new_key(repo)
    repo.git("config", "merge.verifySignatures", "true")
    assert "signature" in refusal(repo, "git-failed", mission)
    repo.ok("rebase", mission)
    repo.ok("merge", mission)


def test_a_garbled_signing_setting_is_not_read_as_off(repo, mission):
    repo.git("config", "commit.gpgSign", "ture")
    assert "ture" in refusal(repo, "git-failed", mission)


def test_without_an_identity_the_checks_still_run_and_the_merge_says_what_to_set(repo, mission):
    repo.check("true")
    write(repo.out, {"home/.gitconfig": "[user]\nuseConfigOnly = true\n"})
    repo.ok("test", mission)
    assert "user.name" in refusal(repo, "git-failed", mission)
