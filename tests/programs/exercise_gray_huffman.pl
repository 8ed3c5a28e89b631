% Gray codes and Huffman codes.
gray(1, ['0', '1']).
gray(N, Codes) :-
    N > 1, M is N - 1, gray(M, Shorter), reverse(Shorter, Mirror),
    maplist(atom_concat('0'), Shorter, A),
    maplist(atom_concat('1'), Mirror, B),
    append(A, B, Codes).

huffman([_-Tree], Tree) :- !.
huffman(Nodes, Tree) :-
    keysort(Nodes, [W1-A, W2-B|Rest]),
    W is W1 + W2,
    huffman([W-node(A, B)|Rest], Tree).

code(leaf(S), S, []).
code(node(L, _), S, [0|C]) :- code(L, S, C).
code(node(_, R), S, [1|C]) :- code(R, S, C).

main :-
    gray(3, G), print(G), nl,
    findall(W-leaf(S), member(S-W, [a-45,b-13,c-12,d-16,e-9,f-5]), Leaves),
    huffman(Leaves, Tree),
    forall(setof(C, code(Tree, S, C), [C]),
           (atomic_list_concat(C, Bits), format("~a ~q~n", [S, Bits]))).
:- initialization(main).
