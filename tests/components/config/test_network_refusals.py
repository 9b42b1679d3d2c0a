"""Each row has one fault, and must give exactly one problem."""

from tests.components.config.stacks import GROUP, POOL, REMOVE, assert_only, cases, refused

PUBLIC = "public: [10.0.8.0/24, 10.0.9.0/24]"
SUBNETS = f"private: [10.0.0.0/24, 10.0.1.0/24], {PUBLIC}"
VPC = "vpcId: vpc-0a, privateSubnetIds: [subnet-0a, subnet-0b]"
ISOLATED = "network: {nat: none}"


@cases(
    ("network: {cidr: 10.0.0.0/33}", "network.cidr", "not an address range"),
    ("network: {cidr: 10.0.0.1/16}", "network.cidr", "Write 10.0.0.0/16"),
    ("network: {cidr: 10.0.0.0/8}", "network.cidr", "/16 to /28"),
    ("network: {cidr: 10.0.0.0/24}", "network.cidr", "list the ranges under subnets"),
    ("network: {cidr: 127.0.0.0/16}", "network.cidr", "reserved range 127.0.0.0/8"),
    ("network: {cidr: 'fd00::/16'}", "network.cidr", "Use an IPv4 one"),
    ("network: {zones: 7}", "network.zones", "Use 1 to 6"),
    ("network: {zones: []}", "network.zones", "asks for 0 zones"),
    ("network: {zones: 1}", "network.zones", "a cluster needs two zones"),
    ("network: {zones: [us-east-1a, us-east-1a]}", "network.zones", "listed twice"),
    ("network: {zones: [us-east-1a, use1-az1]}", "network.zones", "not an Availability Zone's name"),
    ("network: {zones: [us-east-1a, us-east-2b]}", "network.zones", "rules out us-east-2b"),
    ("network: {nat: singel}", "network.nat", "Did you mean single?"),
    ("network: {nat: false}", "network.nat", "Use single, per-zone or none"),
    ("network: {flowLogs: maybe}", "network.flowLogs", "expected true or false"),
    ("network: {endpoints: [ecr]}", "network.endpoints", "ecr.api and ecr.dkr"),
    ("network: {endpoints: ['s3!']}", "network.endpoints", "short name"),
    (
        "network: {subnets: {private: [10.0.0.0/20, 10.0.1.0/24], public: [10.0.32.0/24, 10.0.33.0/24]}}",
        "network.subnets.private[1]",
        "overlaps the private subnet 10.0.0.0/20",
    ),
    (
        f"network: {{subnets: {{private: [10.0.0.0/24, 10.0.9.0/24], {PUBLIC}}}}}",
        "network.subnets.public[1]",
        "overlaps the private subnet",
    ),
    (
        f"network: {{subnets: {{private: [10.0.0.0/24, 10.1.0.0/24], {PUBLIC}}}}}",
        "network.subnets.private",
        "outside the VPC's 10.0.0.0/16",
    ),
    (
        f"network: {{subnets: {{private: [10.0.0.0/24, 10.0.1.0/29], {PUBLIC}}}}}",
        "network.subnets.private",
        "wrong size for a subnet",
    ),
    ("network: {subnets: {private: [10.0.0.0/24, 10.0.1.0/24]}}", "network.subnets.public", "0 ranges for 2 zones"),
    (f"network: {{intraSubnets: true, subnets: {{{SUBNETS}}}}}", "network.subnets.intra", "one for each zone"),
    (
        f"network: {{intraSubnets: false, subnets: {{{SUBNETS}, intra: 10.0.20.0/28}}}}",
        "network.subnets.intra",
        "intraSubnets is false",
    ),
    (f"network: {{nat: none, subnets: {{{SUBNETS}}}}}", "network.subnets.public", "makes no public subnets"),
    (
        f"cluster: {{prefixDelegation: true}}, network: {{subnets: {{private: [10.0.0.0/27, 10.0.1.0/24], {PUBLIC}}}}}",
        "network.subnets.private",
        "no free /28",
    ),
)
def test_a_new_network_that_could_not_be_built_is_refused(change, path, words):
    assert_only(refused(change), path, words)


@cases(
    ("network: {existing: {isolated: false}}", "network.existing.vpcId", "names no VPC"),
    ("network: {existing: }", "network.existing", "is required"),
    ("network: {existing: {vpcId: vpc-0a}}", "network.existing.privateSubnetIds", "required with vpcId"),
    (
        "network: {existing: {vpcId: sg-0a, privateSubnetIds: [subnet-0a, subnet-0b]}}",
        "network.existing.vpcId",
        "not a VPC id",
    ),
    (
        "network: {existing: {vpcId: vpc-0a, privateSubnetIds: subnet-0a}}",
        "network.existing.privateSubnetIds",
        "two zones",
    ),
    (f"network: {{existing: {{{VPC}, stack: net}}}}", "network.existing.stack", "Keep either"),
    (
        f"network: {{existing: {{{VPC}, publicSubnetIds: subnet-0a}}}}",
        "network.existing.publicSubnetIds",
        "also in privateSubnetIds",
    ),
    ("network: {existing: {stack: org/eks-platform/test}}", "network.existing.stack", "is this stack"),
    ("network: {existing: {stack: net}, cidr: 10.0.0.0/16}", "network.cidr", "only a new VPC"),
    (
        f"network: {{existing: {{{VPC}, publicSubnetIds: subnet-0c}}}}, group: {{subnetIds: subnet-0c}}",
        f"{GROUP}.subnetIds",
        "is public",
    ),
    (f"network: {{existing: {{{VPC}}}}}, bastion: {{allowCidrs: 1.2.3.4}}", "bastion.allowCidrs", "publicSubnetIds"),
    (f"bastion: {{}}, cluster: {REMOVE}, nodeGroups: {REMOVE}", "bastion", "Add a network"),
    ("bastion: {instanceType: t3.mikro}", "bastion.instanceType", "The sizes of t3 are"),
)
def test_an_existing_network_or_a_bastion_that_could_not_work_is_refused(change, path, words):
    assert_only(refused(change), path, words)


@cases(
    (f"{ISOLATED}, group: {{runtime: flox}}", f"{GROUP}.runtime", "from the internet"),
    (
        f"{ISOLATED}, cluster: {{imageRegistry: r.example.com}}, pool: {{runtime: flox}}",
        f"{POOL}.runtime",
        "from the internet",
    ),
    ("network: {existing: {stack: net, isolated: true}}, group: {runtime: flox}", f"{GROUP}.runtime", "isolated"),
    (f"{ISOLATED}, pool: {{}}", "cluster.imageRegistry", "Karpenter"),
    (f"{ISOLATED}, clusterAutoscaler: ", "cluster.imageRegistry", "Cluster Autoscaler"),
    (f"{ISOLATED}, addons: {{loadBalancerController: true}}", "cluster.imageRegistry", "load balancer controller"),
    (f"{ISOLATED}, group: {{type: self-managed}}", "cluster.imageRegistry", "termination handler"),
    (f"{ISOLATED}, group: {{instanceTypes: g6.xlarge}}", "cluster.imageRegistry", "device plugin"),
    (f"{ISOLATED}, cluster: {{imageRegistry: public.ecr.aws/x}}", "cluster.imageRegistry", "Use a private registry"),
    (
        f"{ISOLATED}, cluster: {{imageRegistry: 123456789012.dkr.ecr.eu-west-1.amazonaws.com}}",
        "cluster.imageRegistry",
        "ECR in eu-west-1",
    ),
    (f"{ISOLATED}, bastion: {{allowCidrs: 1.2.3.4/32}}", "bastion.allowCidrs", "isolated network has none"),
    (f"{ISOLATED}, cluster: {{ipFamily: ipv6}}", "cluster.ipFamily", "only IPv4"),
    ("network: {nat: none, ipv6: true}", "network.ipv6", "nat: none forbids"),
)
def test_what_needs_the_internet_is_refused_in_an_isolated_network(change, path, words):
    assert_only(refused(change), path, words)
