import type * as api from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { show } from '../core/problems';
import { MAX_LIST_PAGE } from '../core/record-rules';
import type { LocalGroup } from './local-group';
import { pageOf } from './paging';
import { checkIdentifier, countProblems } from './record-requests';
import { refuseRecordRequest } from './service-error';

/** Whether a read asks for `ExpiresAt`. */
export function wantsExpiry(choice = 'Disabled'): boolean {
  const isKnown = choice === 'Enabled' || choice === 'Disabled';
  refuseRecordRequest(isKnown ? [] : [`ExpirationTimeResponse is ${show(choice)}, but must be Enabled or Disabled.`]);
  return choice === 'Enabled';
}

export function getRecord(group: LocalGroup, request: api.GetRecordRequest, now: number): api.GetRecordResponse {
  const { FeatureNames: names } = request;
  const withExpiry = wantsExpiry(request.ExpirationTimeResponse);
  const unknown = (names ?? []).filter((name) => !group.features.some(({ FeatureName }) => FeatureName === name));
  refuseRecordRequest([
    ...onlineProblems(group),
    ...unknown.map((name) => `${group.name} has no feature ${show(name)}.`),
  ]);
  const version = group.records.read(checkIdentifier(group, request.RecordIdentifierValueAsString), now);
  // The SDK's types have no null, though the service may send it.
  const empty = (group.assumptions.emptyMembers === 'nulls' ? null : undefined) as undefined;
  if (!version) return { Record: empty, ExpiresAt: empty };
  const { values, expiresAt, ttl } = version;
  return {
    Record: values
      .filter(({ FeatureName }) => names?.includes(FeatureName) ?? true)
      .map((value) => ({ ValueAsString: empty, ValueAsStringList: empty, ...value })),
    ExpiresAt: withExpiry && !ttl.isNone ? new Date(expiresAt).toISOString() : empty,
  };
}

/** A page is cut before deleted and expired records are left out, so it can be short, or empty and not the last. */
export function listRecords(group: LocalGroup, request: api.ListRecordsRequest, now: number): api.ListRecordsResponse {
  const { records } = group;
  const { MaxResults = 10, IncludeSoftDeletedRecords } = request;
  refuseRecordRequest([...onlineProblems(group), ...countProblems('MaxResults', MaxResults, MAX_LIST_PAGE)]);
  const { items, NextToken } = pageOf(records.ids, request.NextToken, MaxResults, refuseRecordRequest);
  const isListed = (id: string): unknown => (IncludeSoftDeletedRecords ? records.find(id, now) : records.read(id, now));
  return { RecordIdentifiers: items.filter(isListed), NextToken };
}

function onlineProblems(group: LocalGroup): string[] {
  return group.hasOnlineStore ? [] : [`${group.name} has no online store.`];
}
