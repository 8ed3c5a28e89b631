% Checking arguments with library(error).
:- use_module(library(error)).

field(name, atom).
field(age, between(0, 150)).
field(tags, list(atom)).
field(role, oneof([admin, guest])).
field(active, boolean).
field(visits, nonneg).

validate(Key=Value) :- ( field(Key, Type) -> must_be(Type, Value) ; domain_error(field, Key) ).

check(F) :- catch((validate(F), R = valid), error(R, _), true), F = (K=_), format("~w: ~q~n", [K, R]).

main :-
    maplist(check, [name=ann, name="ann", name=_, age=200, age=x, tags=[a, 1], tags=foo, role=root,
                    active=maybe, visits= -1, colour=red]),
    include(is_of_type(callable), [a, 1, f(x), "s"], Callable), print(Callable), nl,
    assertion(1 < 2),
    catch(permission_error(open, door, front), error(E, _), (print(E), nl)).
:- initialization(main).
