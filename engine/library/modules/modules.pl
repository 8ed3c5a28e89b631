% Importing, in a program that has one name space.

%! use_module(+Files): As ensure_loaded/1. For library(Name), it adds the library's operators.
use_module(Files) :-
    ensure_loaded(Files).

%! use_module(+File, +Imports): The same, as there is one name space; `Name/Arity as Alias` defines the alias.
use_module(File, Imports) :-
    ensure_loaded(File),
    ( Imports = except(Listed) -> true ; Listed = Imports ),
    must_be(list, Listed),
    forall(( member(Indicator as Alias, Listed), pi_head(Indicator, Head) ),
           '$define_alias'(File, Head, Alias)).

'$define_alias'(File, Head, Alias) :-
    Head =.. [Name|Arguments],
    Renamed =.. [Alias|Arguments],
    ( File = library(_) -> Clause = (Renamed :- system:Head) ; Clause = (Renamed :- Head) ),
    (   Alias == Name -> true
    ;   '$is_loading' -> '$load_clause'(Clause)
    ;   assertz(Clause)
    ).

%! exists_source(+File): The library or the file is there to be loaded.
exists_source(File) :-
    (   nonvar(File), File = library(Name)
    ->  '$library_exports'(Name, _)
    ;   catch('$find_source'(File), error(existence_error(_, _), _), fail)
    ).

'$use_library'(Name) :-
    (   '$library_exports'(Name, Exports)
    ->  '$split_exports'(Exports, _)
    ;   throw(error(existence_error(source_sink, library(Name)), _))
    ).

'$library_exports'(Given, Exports) :-
    must_be(ground, Given),
    format(atom(Path), '~w', [Given]),
    ( atom_concat(Bare, '.pl', Path) -> true ; Bare = Path ),
    ( atom_concat('clp/', Name, Bare) -> true ; Name = Bare ),
    (   '$library'(Name, Found) -> Exports = Found
    ;   ( '$plain_library'(Name) ; '$is_loaded_library'(Name) ) -> Exports = []
    ).

% A built-in text that starts with :- module(Name, Operators) adds a clause here. The
% manifest generates '$plain_library'/1.
:- multifile('$library'/2).

%! context_module(-Module): It is `user`.
context_module(user).

%! current_module(?Module): It is `user` or `system`.
current_module(Module) :- member(Module, [user, system]).

%! prolog_load_context(?Key, ?Value): During a load, the module, source, file or directory.
prolog_load_context(Key, Value) :-
    source_location(File, _),
    file_directory_name(File, Directory),
    member(Key-Value, [module-user, source-File, file-File, directory-Directory]).
