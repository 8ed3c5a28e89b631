% Base 64 and a checksum, with bit operations.
alphabet("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/").

sextet(N, Shift) -->
    { I is (N >> Shift) /\ 0b111111, alphabet(A), sub_atom(A, I, 1, _, X), char_code(X, C) }, [C].

encode([]) --> [].
encode([A]) --> { N is A << 16 }, sextet(N, 18), sextet(N, 12), "==".
encode([A, B]) --> { N is A << 16 \/ B << 8 }, foldl(sextet(N), [18, 12, 6]), "=".
encode([A, B, C|T]) -->
    { N is A << 16 \/ B << 8 \/ C }, foldl(sextet(N), [18, 12, 6, 0]), encode(T).

crc_bit(_, C0, C) :- C is (C0 >> 1) xor (0xEDB88320 /\ -(C0 /\ 1)).
crc_byte(B, C0, C) :- C1 is C0 xor B, foldl(crc_bit, [1,2,3,4,5,6,7,8], C1, C).
crc32(Bytes, Crc) :- foldl(crc_byte, Bytes, 0xFFFFFFFF, C), Crc is \C /\ 0xFFFFFFFF.

main :-
    forall(member(T, [`Man`, `Prolog!`, `light wo`]),
           ( phrase(encode(T), E), crc32(T, Crc), Top is msb(Crc),
             format("~s ~s ~16r ~d~n", [T, E, Crc, Top]) )).
:- initialization(main).
