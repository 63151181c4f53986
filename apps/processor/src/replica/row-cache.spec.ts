import { RowCache } from './row-cache';

it('refuses an evaluation that asks for a new row each time, rather than load for ever', async () => {
  const rows = new RowCache({ load: async () => [] });
  let count = 0;
  await expect(rows.read([1], () => rows.get(`row-${count++}`))).rejects.toThrow('the same rows');
});
