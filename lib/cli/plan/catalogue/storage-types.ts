import { failing, passing } from './plan-rule';

const DECLARE_IT = 'Declare storageType: StorageType.STANDARD_V2.';

/** The upgrade of a group to `Standard_V2`, which can't be undone. */
export const STORAGE_TYPE_RULES = {
  'storage-type-upgraded': passing('in-place', 'none', ['problem'])(
    "A group is upgraded to `Standard_V2`. That can't be undone, so it exits with 2.",
    () => ({
      text: "It is upgraded to Standard_V2, and keeps its records. That can't be undone, not even by a rollback.",
      fix: 'To go ahead, pass --allow storage-type-upgraded:CONSTRUCT.',
    }),
  ),
  'storage-type-reverted': failing('blocked')('The app goes back from `Standard_V2` to the standard tier.', () => ({
    text: "The app no longer declares Standard_V2, but SageMaker can't undo that upgrade. The group would stay as it is.",
    fix: DECLARE_IT,
  })),
  'storage-type-undeclared': passing('unchanged', 'none')(
    'A group is `Standard_V2`, after a rollback or an upgrade outside the stack, and the app declares the standard tier.',
    () => ({ text: 'The group has been upgraded to Standard_V2, and stays so.', fix: DECLARE_IT }),
  ),
};
