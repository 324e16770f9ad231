import type * as api from '@aws-sdk/client-sagemaker-featurestore-runtime';
import { expiryOf } from '../core/event-time';
import { show } from '../core/problems';
import { MAX_UPDATED_FEATURES } from '../core/record-rules';
import { Ttl } from '../core/ttl';
import { checkLineBreaks, checkValues, findValue } from './feature-values';
import type { LocalGroup } from './local-group';
import { checkDestination, checkEventTime, checkIdentifier, countProblems } from './record-requests';
import type { RecordVersion } from './record-table';
import { refuseRecordRequest, ServiceError } from './service-error';

export function putRecord(group: LocalGroup, request: api.PutRecordRequest, now: number): void {
  const { records } = group;
  const { online, offline, ttl = group.ttlForWriteAt(now) } = checkDestination(group, request);
  checkLineBreaks(group.assumptions, request.Record);
  const values = checkValues(group, request.Record);
  const id = checkIdentifier(group, findValue(values, records.keys.idName)?.ValueAsString);
  const eventTime = checkEventTime(group, findValue(values, records.keys.timeName)?.ValueAsString);
  const version = { id, values, eventTime, ttl, expiresAt: expiryOf(eventTime, ttl), writtenAt: now, isDeleted: false };
  if (records.isLatest(version) && online) records.set(version);
  if (offline) records.append(version);
}

export function deleteRecord(group: LocalGroup, request: api.DeleteRecordRequest, now: number): void {
  const { records } = group;
  const { DeletionMode: mode = 'SoftDelete', EventTime: time } = request;
  refuseRecordRequest(['SoftDelete', 'HardDelete'].includes(mode) ? [] : [`${show(mode)} is not a DeletionMode.`]);
  const { online, offline } = checkDestination(group, request);
  const id = checkIdentifier(group, request.RecordIdentifierValueAsString);
  const eventTime = checkEventTime(group, time);
  const values = records.markerValues(id, time ?? '');
  const marker = { id, values, eventTime, ttl: Ttl.none(), expiresAt: Infinity, writtenAt: now, isDeleted: true };
  if (online && mode === 'HardDelete') hardDelete(group, marker);
  else if (online && records.isLatest(marker)) records.set(marker);
  if (offline) records.append(marker);
}

function hardDelete({ records, assumptions }: LocalGroup, marker: RecordVersion): void {
  const rule = records.find(marker.id, marker.writtenAt)?.isDeleted ? assumptions.hardDeleteAfterSoft : 'if-later';
  if (rule === 'if-later' && !records.isLatest(marker)) {
    // The API reference names this error, though the runtime API's other refusals are a ValidationError.
    throw new ServiceError('ValidationException', "The EventTime of a hard delete must be later than the record's.");
  }
  if (rule !== 'ignored') records.remove(marker.id);
}

export function updateRecord(group: LocalGroup, request: api.UpdateRecordRequest, now: number): void {
  const { records, assumptions, upgrade, storageType = 'Standard' } = group;
  const { idName, timeName } = records.keys;
  const { online, offline, ttl } = checkDestination(group, request);
  const id = checkIdentifier(group, request.RecordIdentifierValueAsString);
  checkLineBreaks(group.assumptions, request.Features);
  const changes = checkValues(group, request.Features);
  const problems = countProblems('Features', changes.length, MAX_UPDATED_FEATURES);
  if (storageType === 'Standard') problems.push('UpdateRecord needs the Standard_V2 or InMemory storage type.');
  if (upgrade && now < upgrade.at + assumptions.upgradeDelaySeconds * 1_000) {
    problems.push('UpdateRecord is not available yet after the upgrade to Standard_V2.');
  }
  if (!online) problems.push('UpdateRecord needs the online store among its TargetStores.');
  if (ttl && findValue(changes, timeName)?.ValueAsString === undefined)
    problems.push(`A TtlDuration needs a value for ${timeName}.`);
  if ((findValue(changes, idName)?.ValueAsString ?? id) !== id) problems.push(`UpdateRecord cannot change ${idName}.`);
  refuseRecordRequest(problems);

  const current = records.read(id, now);
  if (!current) throw new ServiceError('ResourceNotFound', `${group.name} has no record ${show(id)}.`, 404);
  if (upgrade?.records.has(current) && assumptions.recordBeforeUpgrade === 'refused') {
    refuseRecordRequest([`The record ${show(id)} has not been written since the upgrade to Standard_V2.`]);
  }
  const kept = current.values.filter(({ FeatureName }) => !findValue(changes, FeatureName));
  const values = checkValues(group, [...kept, ...changes]);
  const eventTime = checkEventTime(group, findValue(values, timeName)?.ValueAsString);
  if (records.compareTimes(eventTime, current.eventTime) < 0) {
    throw new ServiceError('ConflictException', `The record ${show(id)} has a later ${timeName}.`, 409);
  }
  const movesExpiry = ttl !== undefined || assumptions.expiryAfterUpdate === 'moves';
  const expiresAt = movesExpiry ? expiryOf(eventTime, ttl ?? current.ttl) : current.expiresAt;
  const version = { ...current, values, eventTime, ttl: ttl ?? current.ttl, expiresAt, writtenAt: now };
  records.set(version);
  if (offline) records.append(version);
}
