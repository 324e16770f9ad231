"""Tests of the app in examples/shop, whose one feature group has a TTL of 28 days."""

import time
from datetime import datetime

import boto3
import pytest
from botocore.exceptions import ClientError

HOUR = 3_600
DAY = 86_400


def record(**values):
    return [{"FeatureName": name, "ValueAsString": str(value)} for name, value in values.items()]


def test_a_session_is_gone_after_four_weeks(store):
    runtime = boto3.Session().client("sagemaker-featurestore-runtime")
    group = {"FeatureGroupName": store.group_names[0]}
    runtime.put_record(**group, Record=record(user_id="u1", event_time=time.time(), clicks_1h=3))
    store.post("/_clock", advanceSeconds=27 * DAY)
    assert "Record" in runtime.get_record(**group, RecordIdentifierValueAsString="u1")
    store.post("/_clock", advanceSeconds=DAY + 1)
    assert "Record" not in runtime.get_record(**group, RecordIdentifierValueAsString="u1")


def test_a_guest_with_its_own_ttl_is_gone_after_an_hour(store):
    runtime = boto3.Session().client("sagemaker-featurestore-runtime")
    group = {"FeatureGroupName": store.group_names[0]}
    now = int(time.time())
    runtime.put_record(**group, Record=record(user_id="u1", event_time=now))
    runtime.put_record(
        **group,
        Record=record(user_id="guest-7", event_time=now),
        TtlDuration={"Unit": "Hours", "Value": 1},
    )
    guest = runtime.get_record(**group, RecordIdentifierValueAsString="guest-7", ExpirationTimeResponse="Enabled")
    assert datetime.fromisoformat(guest["ExpiresAt"]).timestamp() == now + HOUR

    store.post("/_clock", advanceSeconds=HOUR + 1)
    assert "Record" not in runtime.get_record(**group, RecordIdentifierValueAsString="guest-7")
    assert "Record" in runtime.get_record(**group, RecordIdentifierValueAsString="u1")


def test_batches_are_written_listed_and_deleted(store):
    runtime = boto3.Session().client("sagemaker-featurestore-runtime")
    group = {"FeatureGroupName": store.group_names[0]}
    now = int(time.time())
    entries = [{**group, "Record": record(user_id=user, event_time=now)} for user in ("u1", "ü/2")]
    assert runtime.batch_write_record(Entries=entries)["Errors"] == []

    deletion = {**group, "RecordIdentifierValueAsString": "u1", "DeletionMode": "HardDelete"}
    with pytest.raises(ClientError, match="ValidationException"):
        runtime.delete_record(**deletion, EventTime=str(now - 1))
    runtime.delete_record(**deletion, EventTime=str(now + 1))
    assert runtime.list_records(**group)["RecordIdentifiers"] == ["ü/2"]


def test_a_group_made_in_the_test_keeps_a_list(store):
    session = boto3.Session()
    sagemaker, runtime = session.client("sagemaker"), session.client("sagemaker-featurestore-runtime")
    sagemaker.create_feature_group(
        FeatureGroupName="baskets",
        RecordIdentifierFeatureName="user_id",
        EventTimeFeatureName="event_time",
        FeatureDefinitions=[
            {"FeatureName": "user_id", "FeatureType": "String"},
            {"FeatureName": "event_time", "FeatureType": "Fractional"},
            {"FeatureName": "items", "FeatureType": "String", "CollectionType": "List"},
        ],
        OnlineStoreConfig={"EnableOnlineStore": True, "StorageType": "InMemory"},
    )
    listed = sagemaker.list_feature_groups()["FeatureGroupSummaries"]
    assert [group["FeatureGroupName"] for group in listed] == ["baskets", *store.group_names]

    items = {"FeatureName": "items", "ValueAsStringList": ["tea", "milk", "tea"]}
    runtime.put_record(FeatureGroupName="baskets", Record=[*record(user_id="u1", event_time=time.time()), items])
    assert items in runtime.get_record(FeatureGroupName="baskets", RecordIdentifierValueAsString="u1")["Record"]
