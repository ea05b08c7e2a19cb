"""UpdateFeatures, UnregisterBroker and the features in ApiVersions. None changes the cluster, which all seeds share."""

from interop.compare.session import Session, Weights

# Each with the level that the cluster has. kraft.version is left out, since Kafka checks the voters for it.
LEVELS = {
    "metadata.version": 29,
    "eligible.leader.replicas.version": 1,
    "group.version": 1,
    "share.version": 1,
    "transaction.version": 2,
    "unheard.of": 0,
}


def update_features(s: Session) -> None:
    version = s.version("UpdateFeatures")
    names = s.random.sample(sorted(LEVELS), s.pick(0, 1, 1, 1, 2))
    # Version 0 cannot ask for a mere check.
    levels = {name: s.pick(LEVELS[name], 99, -1, *((0, 1, 6, 22, 23, 27) if version else ())) for name in names}
    updates = [
        {"Feature": name, "MaxVersionLevel": level, "UpgradeType": s.mostly(s.pick(1, 2, 3), 0, 9)}
        for name, level in levels.items()
    ]
    request = {"timeoutMs": 10000, "FeatureUpdates": updates, "ValidateOnly": True}
    response = s.ask(s.any_node(), "UpdateFeatures", version, request)
    # The words name whichever controller is active, and any one of several faults.
    if len(updates) == 1 and "controller" not in (words := response["ErrorMessage"] or ""):
        s.note("UpdateFeatures", version, request, words)


def unregister_broker(s: Session) -> None:
    s.ask(s.any_node(), "UnregisterBroker", 0, {"BrokerId": s.pick(-1, 0, 77)})


def describe_features(s: Session) -> None:
    version = s.version("ApiVersions", 3, 4)
    request = {"ClientSoftwareName": "compare", "ClientSoftwareVersion": "1"}
    response = s.cluster.call(s.any_node(), "ApiVersions", version, request)
    lists = {key: sorted(response[key], key=str) for key in ("SupportedFeatures", "FinalizedFeatures")}
    s.note("ApiVersions", version, request, lists)


WEIGHTS: Weights = {update_features: 1.5, unregister_broker: 0.3, describe_features: 0.3}
