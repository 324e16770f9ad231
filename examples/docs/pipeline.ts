import { aws_iam as iam, pipelines, type Stage } from 'aws-cdk-lib';

/** Adds a stage that deploys only if `plan` passes. `synth` is the pipeline's synth step. */
export function addCheckedStage(
  pipeline: pipelines.CodePipeline,
  source: pipelines.CodePipelineSource,
  synth: pipelines.ShellStep,
  stage: Stage,
): void {
  const plan = new pipelines.CodeBuildStep('PlanData', {
    input: source,
    additionalInputs: { 'cdk.out': synth },
    env: { STAGE: stage.node.path },
    installCommands: ['npm ci'],
    commands: [
      'npx --no-install feature-ttl plan --stack "$STAGE" --fail-on needs-import' +
        ' --fail-on ttl-shortened,ttl-much-shorter,table-ttl-enabled,deletions-start,erasures-start,hold-lifted,held-ttl-shortened,waiting-period-shortened,lifecycle-shortened,deletion-policy-changed' +
        ' --fail-on ttl-lengthened,ttl-removed,ttl-unmanaged,deletions-stop,erasures-stop,deletions-delayed,promise-weakened,bucket-keeps-longer',
    ],
    rolePolicyStatements: [
      new iam.PolicyStatement({
        actions: ['sts:AssumeRole'],
        resources: ['*'],
        conditions: { StringEquals: { 'iam:ResourceTag/aws-cdk:bootstrap-role': 'lookup' } },
      }),
    ],
  });
  pipeline.addStage(stage, { pre: [plan] });
}
