"""The host's end of the serial protocol, against damaged input."""

from hypothesis import given, settings
from hypothesis import strategies as st

from auricle.host.serial.link import Decoder, Packet, encode

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)

octets = st.one_of(st.sampled_from([0x7E, 0x7D, 0x5E, 0x5D]), st.integers(0, 255))
junk = st.lists(octets, max_size=24).map(bytes)
packets = st.builds(Packet, octets, octets, junk)


def test_the_bytes_on_the_wire():
    # The CRC of "123456789" is the check value that CRC catalogues give for CRC-32, 0xCBF43926.
    assert encode(Packet(ord("1"), ord("2"), b"3456789")) == b"\x7e123456789\x26\x39\xf4\xcb\x7e"
    assert encode(Packet(0x7E, 0x7D, b"\x5e")).startswith(b"\x7e\x7d\x5e\x7d\x5d\x5e")


@seeded
@given(st.lists(packets, max_size=5), st.integers(1, 20))
def test_packets_survive_being_cut_anywhere(sent, size):
    wire, decoder = b"".join(map(encode, sent)), Decoder()
    assert [packet for at in range(0, len(wire), size) for packet in decoder.feed(wire[at : at + size])] == sent


@seeded
@given(packets, packets, packets, st.data())
def test_damage_costs_one_packet_at_most_and_invents_none(before, victim, after, data):
    wire = encode(victim)
    start = data.draw(st.integers(0, len(wire)))
    damaged = wire[:start] + data.draw(junk) + wire[start + data.draw(st.integers(0, 6)) :]
    found = Decoder().feed(encode(before) + damaged + encode(after))
    assert [packet for packet in found if packet] in ([before, after], [before, victim, after])


@seeded
@given(packets, st.data())
def test_a_flipped_bit_is_always_reported(packet, data):
    wire = bytearray(encode(packet))
    wire[data.draw(st.integers(1, len(wire) - 2))] ^= 1 << data.draw(st.integers(0, 7))
    assert set(Decoder().feed(bytes(wire))) == {None}


@seeded
@given(junk, packets)
def test_a_packet_is_found_after_any_junk(noise, packet):
    *before, last = Decoder().feed(noise + encode(packet))
    assert last == packet
    assert not any(before)
