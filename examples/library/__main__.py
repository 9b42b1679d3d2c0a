"""A cluster from the components, beside a queue and the Kubernetes objects of an application that reads it."""

import pulumi
import pulumi_aws as aws
import pulumi_kubernetes as k8s

from eks_platform import Account, Cluster, FloxNodes, Karpenter, ManagedNodeGroup, Vpc, WorkloadRole
from eks_platform.config import (
    ClusterConfig,
    FloxConfig,
    KarpenterConfig,
    NetworkConfig,
    NodeGroupConfig,
    NodePoolConfig,
    SizeConfig,
    WorkloadRoleConfig,
)

account = Account.lookup(tags={"Owner": "shop", "Environment": pulumi.get_stack()})
vpc = Vpc("network", NetworkConfig(cidr="10.4.0.0/16", zones=2), account)
cluster = Cluster("cluster", ClusterConfig(version="1.36", api_access=("1.2.3.4/32",)), vpc.handle)

system_config = NodeGroupConfig(instance_types=("m7g.large",), size=SizeConfig(min=2, max=2))
system = ManagedNodeGroup("system", system_config, cluster.handle)
running = cluster.host_system_pods([system])  # starts CoreDNS

flox = FloxNodes("flox", FloxConfig(), cluster.handle)
pools = {"flox": NodePoolConfig(runtime="flox", limits={"cpu": "32"})}
Karpenter("karpenter", KarpenterConfig(run_on="system", node_pools=pools), running, flox=flox)

orders = aws.sqs.Queue(
    "orders", sqs_managed_sse_enabled=True, tags=account.tags(), opts=pulumi.ResourceOptions(provider=account.provider)
)
may_read_orders = {
    "Version": "2012-10-17",
    "Statement": [{"Effect": "Allow", "Action": ["sqs:ReceiveMessage", "sqs:DeleteMessage"], "Resource": orders.arn}],
}
WorkloadRole("worker", WorkloadRoleConfig(namespace="shop", service_account="worker"), running, policy=may_read_orders)

in_cluster = pulumi.ResourceOptions(provider=running.kubernetes)
shop = k8s.core.v1.Namespace("shop", metadata={"name": "shop"}, opts=in_cluster)
k8s.core.v1.ServiceAccount("worker", metadata={"name": "worker", "namespace": shop.metadata.name}, opts=in_cluster)

pulumi.export("kubeconfig", running.kubeconfig)
pulumi.export("ordersQueueUrl", orders.url)
