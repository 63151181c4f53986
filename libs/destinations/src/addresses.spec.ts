import { refusalOfAddress } from './addresses';

const rulesFor = (address) =>
  ['public', 'loopback', 'private'].map((reach) => refusalOfAddress(address, reach)?.rule);

describe('refusalOfAddress', () => {
  it.each([
    '93.184.216.34',
    '172.32.0.1',
    '100.128.0.1',
    '2606:4700::1111',
    '::ffff:93.184.216.34',
    '64:ff9b::5db8:d822',
    '2002:5db8:d822::1',
  ])('lets every caller reach %s', (address) => {
    expect(rulesFor(address)).toEqual([undefined, undefined, undefined]);
  });

  it.each(['127.0.0.1', '127.255.0.9', '::1', '::ffff:127.0.0.1', '::ffff:7f00:1'])(
    'takes %s for loopback',
    (address) => {
      expect(rulesFor(address)).toEqual(['privateNetworks', undefined, undefined]);
    },
  );

  it.each([
    '10.0.0.1',
    '172.31.255.255',
    '192.168.1.1',
    '100.64.0.1',
    '198.18.0.1',
    '192.0.2.1',
    '240.0.0.1',
    'fd12::1',
    'fec0::1',
    '2001:db8::1',
    '2001::1',
    '4000::1',
    '::ffff:10.0.0.1',
    '::a00:1',
    '64:ff9b::a00:1',
    '64:ff9b::7f00:1',
    '64:ff9b:1::5db8:d822',
    '2002:c0a8:101::1',
  ])('takes %s for private', (address) => {
    expect(rulesFor(address)).toEqual(['privateNetworks', 'privateNetworks', undefined]);
  });

  it.each([
    '169.254.169.254',
    '100.100.100.200',
    '168.63.129.16',
    '192.0.0.192',
    '0.0.0.0',
    '0.1.2.3',
    '224.0.0.1',
    '255.255.255.255',
    '::',
    'fe80::1',
    'fe80::1%eth0',
    'ff02::1',
    'fd00:ec2::254',
    '::ffff:169.254.169.254',
    '::ffff:0:a9fe:a9fe',
    '::a9fe:a9fe',
    '64:ff9b::a9fe:a9fe',
    '64:ff9b:1::a9fe:a9fe',
    '64:ff9b::6464:64c8',
    '2002:a9fe:a9fe::',
    'not an address',
  ])('lets nobody reach %s', (address) => {
    expect(rulesFor(address)).toEqual(['linkLocal', 'linkLocal', 'linkLocal']);
  });
});
