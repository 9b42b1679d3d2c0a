from .model import Cases, beside, secret

GROUP, DEFAULT_GROUP = "ec2.SecurityGroup", "ec2.DefaultSecurityGroup"
OLD_RULE, INGRESS, EGRESS = "ec2.SecurityGroupRule", "vpc.SecurityGroupIngressRule", "vpc.SecurityGroupEgressRule"
WORLD = "0.0.0.0/0"
SHAPES = ("inline", "default group", "SecurityGroupRule", "SecurityGroupIngressRule")


def listed(protocol, first, last, *cidrs):
    """A rule as inline rules and SecurityGroupRule write it, behind a range that may be unknown."""
    rule = {"protocol": protocol, "fromPort": first, "toPort": last}
    rule["cidrBlocks"] = [beside("10.1.0.0/16"), *(cidr for cidr in cidrs if ":" not in cidr)]
    return rule | ({"ipv6CidrBlocks": ipv6} if (ipv6 := [cidr for cidr in cidrs if ":" in cidr]) else {})


def in_shape(shape, protocol, first, last, cidr):
    if shape == "SecurityGroupIngressRule":
        ports = {"fromPort": first, "toPort": last} if protocol not in ("-1", "all") else {}
        return INGRESS, {"ipProtocol": protocol, **ports, "cidrIpv6" if ":" in cidr else "cidrIpv4": cidr}
    if shape == "SecurityGroupRule":
        return OLD_RULE, listed(protocol, first, last, cidr)
    rules = [listed("tcp", 8080, 8080), listed(protocol, first, last, cidr)]
    return GROUP if shape == "inline" else DEFAULT_GROUP, {"ingress": rules}


def in_every_shape(cases, title, says, *rule):
    for shape in SHAPES:
        kind, inputs = in_shape(shape, *rule)
        cases.fails(f"{title} {shape}", says, kind, **inputs)


world = Cases("no-world-ingress")
in_every_shape(world, "database", "tcp port 5432 to 0.0.0.0/0", "tcp", 5432, 5432, WORLD)
in_every_shape(world, "all protocols ipv6", "all traffic to ::/0", "-1", 0, 0, "::/0")
in_every_shape(world, "https", None, "tcp", 443, 443, WORLD)
world.fails("range between allowed ports", "ports 80-443", OLD_RULE, **listed("tcp", 80, 443, WORLD))
world.fails("protocol all with allowed ports", "all traffic", OLD_RULE, **listed("all", 443, 443, WORLD))
world.fails("protocol number", "udp port 53", OLD_RULE, **listed("17", 53, 53, WORLD))
world.fails("protocol without ports", "protocol 50", OLD_RULE, **listed("50", 443, 443, WORLD))
world.fails("icmp type 80", "protocol icmp", OLD_RULE, **listed("icmp", 80, 80, WORLD))
world.fails("halves", "0.0.0.0/1, 128.0.0.0/1", OLD_RULE, **listed("tcp", 25, 25, "0.0.0.0/1", "128.0.0.0/1"))
world.fails("cut in two", "2.0.0.0/7", OLD_RULE, **listed("tcp", 25, 25, "2.0.0.0/8", "3.0.0.0/8"))
world.fails("starts private", "10.0.0.0/7", OLD_RULE, **listed("tcp", 25, 25, "10.0.0.0/7"))
world.fails("global unicast", "2000::/3", OLD_RULE, **listed("tcp", 25, 25, "2000::/3"))
world.fails("secret range", WORLD, INGRESS, ipProtocol="tcp", fromPort=25, toPort=25, cidrIpv4=secret(WORLD))
world.fails("unknown end", WORLD, INGRESS, ipProtocol="tcp", fromPort=25, toPort=beside(26), cidrIpv4=WORLD)
world.fails("unknown protocol", WORLD, INGRESS, ipProtocol=beside("tcp"), fromPort=25, toPort=25, cidrIpv4=WORLD)
world.passes("tcp by number", OLD_RULE, **listed("6", 80, 80, WORLD, "::/0"))
world.passes("private", OLD_RULE, **listed("-1", 0, 0, "10.0.0.0/8", "100.64.0.0/10", "fc00::/7"))
world.passes("at the limit", OLD_RULE, **listed("tcp", 25, 25, "3.0.0.0/8", "2600::/16"))
world.passes("egress", OLD_RULE, type="egress", **listed("-1", 0, 0, WORLD))
world.passes("inline egress", GROUP, egress=[listed("-1", 0, 0, WORLD)])
world.passes("egress rule", EGRESS, ipProtocol="-1", cidrIpv4=WORLD)

admin = Cases("admin-ports-restricted")
in_every_shape(admin, "wide ssh", "3.4.0.0/23 reach port 22", "tcp", 22, 22, "3.4.0.0/23")
in_every_shape(admin, "narrow ssh", None, "tcp", 22, 22, "3.4.0.0/24")
admin.fails("rdp within a range", "port 3389", OLD_RULE, **listed("6", 3000, 4000, "3.4.0.0/16"))
admin.fails("all protocols", "port 22 and 3389", OLD_RULE, **listed("-1", 0, 0, "3.4.0.0/16"))
admin.fails("ipv6", "no wider than /48", OLD_RULE, **listed("tcp", 22, 22, "2600:1f00::/47"))
admin.fails("documentation range", "2001:db8::/32", OLD_RULE, **listed("tcp", 22, 22, "2001:db8::/32"))
admin.passes("private", OLD_RULE, **listed("tcp", 22, 22, "172.16.0.0/12", "100.64.0.0/10", "fd00::/8"))
admin.passes("other port", OLD_RULE, **listed("tcp", 23, 3388, "3.4.0.0/16"))
admin.passes("from a group", INGRESS, ipProtocol="-1", referencedSecurityGroupId=beside("sg-87654321"))

for cases in (world, admin):
    key = {"ec2SshKey": beside("ops")}
    cases.fails("remote access", "Set remoteAccess.sourceSecurityGroupIds", "eks.NodeGroup", remoteAccess=key)
    cases.fails("remote access empty", "port 22", "eks.NodeGroup", remoteAccess=key | {"sourceSecurityGroupIds": []})
    cases.fails("remote desktop", "port 3389", "eks.NodeGroup", remoteAccess=key, amiType="WINDOWS_CORE_2022_x86_64")
    source = {"sourceSecurityGroupIds": [beside("sg-12345678")]}
    cases.passes("remote access with source", "eks.NodeGroup", remoteAccess=key | source)
del cases

default_group = Cases("default-security-group-closed")
default_group.fails("ingress", "ingress[0]", DEFAULT_GROUP, ingress=[listed("tcp", 443, 443)])
default_group.fails("egress", "egress[0]", DEFAULT_GROUP, egress=[listed("-1", 0, 0)])
default_group.passes("no rules", DEFAULT_GROUP)
default_group.passes("empty lists", DEFAULT_GROUP, ingress=[], egress=[])

described = Cases("security-group-rules-described")
for title, kind, inputs in [
    ("SecurityGroupRule", OLD_RULE, listed("tcp", 1, 1)),
    ("ingress rule", INGRESS, {"ipProtocol": "-1", "cidrIpv4": "10.0.0.0/8"}),
    ("egress rule", EGRESS, {"ipProtocol": "-1", "cidrIpv4": "10.0.0.0/8"}),
]:
    described.fails(f"bare {title}", "no description", kind, **inputs)
    described.passes(title, kind, description="for the shop", **inputs)
described.fails("bare inline", "egress[0] has no description", GROUP, egress=[listed("tcp", 1, 1)])
described.passes("inline", GROUP, ingress=[listed("tcp", 1, 1) | {"description": "for the shop"}])
