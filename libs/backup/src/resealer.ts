import { fieldName } from '@tocsin/contracts';
import { type Purpose, type Sealer, sealingKeyIdOf } from '@tocsin/control';
import { type Delivery, mapSecrets } from '@tocsin/domain';
import type { CallerRow, ExportRow } from '@tocsin/formats/export';
import { faultOfSecrets, secretsFieldOf } from './secret-checks';

type Path = readonly PropertyKey[];
type Refuse = (fault: string) => Error;

/**
 * Opens each sealed value of an export, which proves that it can be used, and moves those under a
 * previous secret to the current one, so that the new cluster needs no other.
 */
export class Resealer {
  /** Whether any row so far had a sealed value. */
  isUsed = false;

  constructor(readonly sealer: Sealer) {}

  /** @throws What `refuse` makes of a fault. */
  reseal(row: ExportRow, refuse: Refuse): ExportRow {
    if (row.type === 'Trigger') {
      const { registration } = row;
      const path = ['registration'];
      return {
        ...row,
        registration: this.resealHeaders(registration, registration.caller, path, refuse),
      };
    }
    if (row.type === 'Schedule') {
      const { caller, definition } = row;
      const template = this.resealHeaders(
        definition.template,
        caller,
        ['definition', 'template'],
        refuse,
      );
      return { ...row, definition: { ...definition, template } };
    }
    if (row.type === 'Credential') {
      const { sealed } = this.open('credential', row.caller, row.sealed, ['sealed'], refuse);
      return { ...row, sealed };
    }
    return row.type === 'Caller' ? this.resealSecrets(row, refuse) : row;
  }

  private resealHeaders<Holder extends { readonly delivery: Delivery }>(
    holder: Holder,
    caller: string,
    pathOfHolder: Path,
    refuse: Refuse,
  ): Holder {
    const { delivery } = holder;
    const path = [...pathOfHolder, 'delivery', 'target', secretsFieldOf(delivery.target)];
    const clearOf = new Map<string, string>();
    const target = mapSecrets(delivery.target, (value, name) => {
      const { clear, sealed } = this.open('header', caller, value, [...path, name], refuse);
      clearOf.set(sealed, clear);
      return sealed;
    });

    const fault = faultOfSecrets(mapSecrets(target, (sealed) => clearOf.get(sealed) ?? sealed));
    if (fault) throw refuse(`${fieldName([...path, ...fault.path])} ${fault.message}`);

    return { ...holder, delivery: { ...delivery, target } };
  }

  private resealSecrets(row: CallerRow, refuse: Refuse): CallerRow {
    const { caller, secret, retiring } = row;
    const reseal = (sealed: string | null, path: Path): string | null =>
      sealed === null ? null : this.open('signing-secret', caller, sealed, path, refuse).sealed;
    return {
      ...row,
      secret: reseal(secret, ['secret']),
      retiring: retiring && {
        ...retiring,
        sealed: reseal(retiring.sealed, ['retiring', 'sealed']),
      },
    };
  }

  private open(
    purpose: Purpose,
    caller: string,
    sealed: string,
    path: Path,
    refuse: Refuse,
  ): { clear: string; sealed: string } {
    const { sealer } = this;
    this.isUsed = true;
    const keyId = sealingKeyIdOf(sealed);
    if (keyId === undefined)
      throw refuse(`${fieldName(path)} must be sealed, as an export has it.`);
    if (keyId !== sealer.keyId) sealer.requireKeys([keyId], 'The export');
    const clear = sealer.open(purpose, caller, sealed);
    if (clear === undefined) {
      throw refuse(`${fieldName(path)} is damaged, or was sealed for another caller.`);
    }
    return { clear, sealed: keyId === sealer.keyId ? sealed : sealer.seal(purpose, caller, clear) };
  }
}
