%! create_prolog_flag(+Name, +Value, +Options): Makes a flag, with type(T), access(A) and keep(Bool).
create_prolog_flag(Name, Value, Options) :-
    must_be(ground, Value),
    '$boolean_option'(keep(Keep), Options, false),
    option(access(Access), Options, read_write),
    '$check_choice'(prolog_flag_access, Access, [read_write, read_only]),
    '$flag_type'(Value, Options, Type),
    (   Keep == true, current_prolog_flag(Known, _), Known == Name
    ->  true
    ;   '$create_flag'(Name, Value, Type, Access)
    ).

'$flag_type'(Value, Options, Type) :-
    (   option(type(Type), Options)
    ->  '$check_choice'(prolog_flag_type, Type, [boolean, atom, integer, float, term])
    ;   ( Value == true ; Value == false ) -> Type = boolean
    ;   atom(Value) -> Type = atom
    ;   integer(Value) -> Type = integer
    ;   float(Value) -> Type = float
    ;   Type = term
    ).
