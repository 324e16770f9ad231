from aws_cdk import App, Aspects, Stack
from aws_cdk import aws_cloudwatch_actions as actions
from aws_cdk import aws_dynamodb as dynamodb
from aws_cdk import aws_iam as iam
from aws_cdk import aws_sns as sns
from cdk_feature_store_ttl import (
    EnforcementMode,
    Feature,
    FeatureGroupTtl,
    FeatureGroupWithTtl,
    FeatureType,
    TableItems,
    TableWithTtl,
    Ttl,
    TtlEnforcer,
    TtlPolicy,
)

app = App()
stack = Stack(app, "PythonShop")

sessions = FeatureGroupWithTtl(
    stack,
    "Sessions",
    features=[
        Feature(name="user_id", type=FeatureType.STRING),
        Feature(name="event_time", type=FeatureType.FRACTIONAL),
        Feature(name="clicks_1h", type=FeatureType.INTEGRAL, description="Clicks in the last hour"),
    ],
    record_identifier_feature_name="user_id",
    event_time_feature_name="event_time",
    ttl=Ttl.days(30),
)

writer = iam.Role(stack, "Writer", assumed_by=iam.ServicePrincipal("sagemaker.amazonaws.com"))
sessions.grants.write_records(writer)

# A group that a notebook created. The stack manages only its TTL.
customers = FeatureGroupWithTtl.from_feature_group_name(stack, "Customers", "customers")
FeatureGroupTtl(stack, "CustomersTtl", feature_group=customers, ttl=Ttl.weeks(12))

carts = TableWithTtl(
    stack,
    "Carts",
    partition_key=dynamodb.Attribute(name="cart_id", type=dynamodb.AttributeType.STRING),
    time_to_live_attribute="expires_at",
)

enforcer = TtlEnforcer(stack, "Enforcer", mode=EnforcementMode.ENFORCE)
enforcer.add_feature_group(sessions)
enforcer.add_feature_group(customers)
enforcer.add_table(
    carts,
    ttl=Ttl.days(30),
    from_attribute="updated_at",
    items=TableItems.any_of(TableItems.with_value("type", "cart"), TableItems.with_prefix("type", "draft-")),
)
enforcer.alarm.add_alarm_action(actions.SnsAction(sns.Topic(stack, "OnCall")))

Aspects.of(app).add(TtlPolicy(maximum=Ttl.days(90), include_tables=True))

app.synth()
