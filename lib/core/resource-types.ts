/** CloudFormation's type for a feature group. */
export const FEATURE_GROUP_TYPE = 'AWS::SageMaker::FeatureGroup';

/** The type of the custom resource that keeps a group's TTL. Deployed stacks hold it, so it never changes. */
export const TTL_RESOURCE_TYPE = 'Custom::FeatureGroupTtl';

/** The type of the custom resource that records an enforcer's limits. It never changes either. */
export const LIMITS_RESOURCE_TYPE = 'Custom::TtlEnforcerLimits';

/** CloudFormation's types for a DynamoDB table: `Table`'s and `TableV2`'s. */
export const TABLE_TYPES: readonly string[] = ['AWS::DynamoDB::Table', 'AWS::DynamoDB::GlobalTable'];

/** The type of the construct metadata in which `TtlPolicy.exempt()` records its reason, and `audit` finds it. */
export const EXEMPTION_METADATA = 'cdk-feature-store-ttl:exemption';
