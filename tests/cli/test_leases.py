from sandbox import until


def test_only_the_acquirer_ever_sees_the_token_that_releases_a_lease(repo):
    token = repo.ok("lease", "acquire", "gpu")["lease"]["token"]

    assert token not in str([repo.ok("lease", "list"), repo.refused("lease-busy", "lease", "acquire", "gpu")])
    assert not any(token.encode() in path.read_bytes() for path in repo.state.iterdir() if path.is_file())
    repo.refused("lease-token", "lease", "release", "gpu")
    repo.refused("lease-token", "lease", "release", "gpu", "--token", "guess")
    repo.ok("lease", "release", "gpu", "--token", token)
    assert repo.ok("lease", "list")["leases"] == []


def test_expiry_alone_frees_nothing(repo):
    repo.ok("lease", "acquire", "gpu", "--ttl", 0.001)
    until(lambda: repo.ok("lease", "list")["leases"][0]["expired"])

    repo.refused("lease-busy", "lease", "acquire", "gpu")
    repo.ok("lease", "release", "gpu", "--force")
    repo.ok("lease", "acquire", "gpu")


def test_of_several_who_race_for_a_lease_one_gets_it(repo):
    racers = [repo.start("lease", "acquire", "gpu") for _ in range(3)]

    assert sum(repo.finish(racer)["ok"] for racer in racers) == 1


def test_a_required_lease_must_be_held_to_spawn(repo):
    repo.agent("bot", "true")
    repo.configure('[spawn]\nworker = "bot"\nrequire_lease = "gpu"')
    mission = repo.plan("docs")

    repo.refused("lease-required", "spawn", mission)
    repo.ok("lease", "acquire", "gpu")
    repo.ok("spawn", mission, "--wait")
