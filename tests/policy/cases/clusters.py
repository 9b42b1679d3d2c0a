from .model import NODE_CLASS, NODE_POOL, Cases, beside

CLUSTER = "eks.Cluster"
KEY = {"keyArn": beside("arn:aws:kms:us-east-1:123456789012:key/example")}


def endpoint(**settings):
    return {"subnetIds": ["subnet-1", beside("subnet-2")], **settings}


secrets = Cases("eks-secrets-encrypted")
secrets.fails("no key", "names no KMS key", CLUSTER)
secrets.passes("key", CLUSTER, encryptionConfig={"provider": KEY, "resources": ["secrets"]})

logs = Cases("eks-audit-logs")
logs.fails("no logs", "is not set. Add audit", CLUSTER)
logs.fails("other logs", '["api"]. Add audit', CLUSTER, enabledClusterLogTypes=["api"])
logs.passes("audit", CLUSTER, enabledClusterLogTypes=[beside("api"), "audit"])

supported = Cases("eks-version-supported")
for kind in (CLUSTER, "eks.NodeGroup"):
    supported.fails(f"ended {kind}", "1.31 has ended", kind, version="1.31")
    supported.passes(f"extended {kind}", kind, version="1.32")
supported.fails("one digit", "1.9 has ended", CLUSTER, version="1.9")
supported.passes("newer than the table", CLUSTER, version="1.100")
supported.passes("left to EKS", CLUSTER)

standard = Cases("eks-standard-support")
standard.fails("extended", "until 2027-07-29. Upgrade, one minor at a time, to 1.34", CLUSTER, version="1.33")
standard.passes("standard", CLUSTER, version="1.34")

access = Cases("eks-endpoint-restricted")
access.fails("by default", "open to 0.0.0.0/0", CLUSTER)
access.fails("empty list", "open to 0.0.0.0/0", CLUSTER, vpcConfig=endpoint(publicAccessCidrs=[]))
access.fails(
    "half", "128.0.0.0/1", CLUSTER, vpcConfig=endpoint(publicAccessCidrs=[beside("1.2.3.4/32"), "128.0.0.0/1"])
)
access.passes("narrow", CLUSTER, vpcConfig=endpoint(publicAccessCidrs=["1.2.3.4/32"]))
access.passes("private", CLUSTER, vpcConfig=endpoint(endpointPublicAccess=False, publicAccessCidrs=["0.0.0.0/0"]))

pinned = Cases("ami-pinned")
PARAMETER = "/aws/service/eks/optimized-ami/1.36/amazon-linux-2023/x86_64/standard/recommended/image_id"
pinned.fails("latest", '"al2023@latest"', NODE_CLASS, amiSelectorTerms=[{"alias": "al2023@latest"}])
pinned.fails("wildcard", '"node-*"', NODE_CLASS, amiSelectorTerms=[{"id": beside("ami-1")}, {"name": "node-*"}])
pinned.fails("recommended", PARAMETER, NODE_CLASS, amiSelectorTerms=[{"ssmParameter": PARAMETER}])
pinned.passes("release", NODE_CLASS, amiSelectorTerms=[{"alias": "bottlerocket@v1.50.0"}])
pinned.passes("parameter version", NODE_CLASS, amiSelectorTerms=[{"ssmParameter": f"{PARAMETER}:7"}])
pinned.passes("id", NODE_CLASS, amiSelectorTerms=[{"id": beside("ami-12345678")}])

limits = Cases("node-pool-limits")
limits.fails("none", "spec.limits is not set", NODE_POOL)
limits.fails("empty", "spec.limits is not set", NODE_POOL, limits={})
limits.passes("cpu", NODE_POOL, limits={"cpu": beside(100)})
limits.passes("fixed size", NODE_POOL, replicas=0)

queues = Cases("queue-encrypted")
queues.fails("turned off", "sqsManagedSseEnabled is false", "sqs.Queue", sqsManagedSseEnabled=False)
queues.passes("managed", "sqs.Queue", sqsManagedSseEnabled=True)
queues.passes("own key", "sqs.Queue", kmsMasterKeyId=beside("alias/example"))
queues.passes("by default", "sqs.Queue")
