// Reads {policies, boundary, principal, requests} on stdin and prints one verdict for each request.
const { runSimulation } = require("@cloud-copilot/iam-simulate");

const named = (documents) => documents.map((policy, index) => ({ name: `document-${index}`, policy }));

// A key admits nobody without a policy of its own. This is the default one, which leaves the decision to IAM.
const keyPolicy = (principal) => ({
  Version: "2012-10-17",
  Statement: { Effect: "Allow", Principal: { AWS: principal.split(":")[4] }, Action: "kms:*", Resource: "*" },
});

async function main() {
  const { policies, boundary, principal, requests } = JSON.parse(require("fs").readFileSync(0, "utf8"));
  const verdicts = [];
  for (const { action, resource, context } of requests) {
    const outcome = await runSimulation(
      {
        request: {
          principal,
          action,
          resource: { resource, accountId: principal.split(":")[4] },
          contextVariables: context,
        },
        identityPolicies: named(policies),
        permissionBoundaryPolicies: boundary ? named([boundary]) : undefined,
        resourcePolicy: /:kms:.*:key\//.test(resource) ? keyPolicy(principal) : undefined,
        serviceControlPolicies: [],
        resourceControlPolicies: [],
      },
      {},
    );
    verdicts.push(outcome.resultType === "error" ? { error: outcome.errors } : { result: outcome.overallResult });
  }
  process.stdout.write(JSON.stringify(verdicts));
}

main();
