# Pods and Services get IPv6 addresses, so the VPC's IPv4 range never runs out.
config:
  aws:region: us-west-2
  eks-platform:tags: {Owner: platform, Environment: test}
  eks-platform:network:
    cidr: 10.6.0.0/16
    zones: 2
  eks-platform:cluster:
    version: "1.36"
    apiAccess: [1.2.3.4/32] # your own address
    ipFamily: ipv6
    networkPolicy: true
  eks-platform:addons:
    loadBalancerController: true
  eks-platform:nodeGroups:
    system:
      instanceTypes: [m7g.large]
      size: {min: 2, max: 3}
      autoRepair: true
    sandboxed:
      type: self-managed
      runtime: flox
      instanceTypes: [m7i.large, m6i.large]
      size: {min: 1, max: 3}
