% Names from Quintus Prolog and from earlier SWI-Prologs, which textbooks use.

%! concat(?Front, ?Back, ?Whole): atom_concat/3.
concat(Front, Back, Whole) :- atom_concat(Front, Back, Whole).

%! string_to_list(?String, ?Codes): string_codes/2.
string_to_list(String, Codes) :- string_codes(String, Codes).

%! atom_char(?Char, ?Code): char_code/2.
atom_char(Char, Code) :- char_code(Char, Code).

%! write_ln(@Term): writeln/1.
write_ln(Term) :- writeln(Term).

%! displayq(@Term): display/1.
displayq(Term) :- display(Term).

%! flush: flush_output/0.
flush :- flush_output.

%! skip_line: Reads past the next newline.
skip_line :- skip(0'\n).

%! skip_line(+Stream): The same, on that stream.
skip_line(Stream) :- skip(Stream, 0'\n).

%! checklist(:Goal, ?List): maplist/2.
checklist(Goal, List) :- maplist(Goal, List).

%! sublist(:Test, +List, -Passed): include/3.
sublist(Test, List, Passed) :- include(Test, List, Passed).

%! merge(+Xs, +Ys, -Merged): Merges two sorted lists, and keeps duplicates.
merge(Xs, Ys, Merged) :- merge_by(Xs, Ys, system:compare_keeping_both, Merged).

compare_keeping_both(Order, X, Y) :- ( X @=< Y -> Order = (<) ; Order = (>) ).

%! merge_set(+Xs, +Ys, -Union): ord_union/3.
merge_set(Xs, Ys, Union) :- ord_union(Xs, Ys, Union).

%! proper_list(@Term): is_list/1.
proper_list(Term) :- is_list(Term).

%! free_variables(@Term, -Variables): term_variables/2.
free_variables(Term, Variables) :- term_variables(Term, Variables).

%! hash_term(@Term, -Hash): term_hash/2.
hash_term(Term, Hash) :- term_hash(Term, Hash).

%! genarg(?N, +Compound, ?Argument): arg/3.
genarg(N, Compound, Argument) :- arg(N, Compound, Argument).

%! simple(@Term): The term is not compound.
simple(Term) :- \+ compound(Term).

%! 'C'(?List, ?Head, ?Tail): List is [Head|Tail].
'C'([Head|Tail], Head, Tail).

%! on_exception(?Catcher, :Goal, :Recovery): catch/3.
on_exception(Catcher, Goal, Recovery) :- catch(Goal, Catcher, Recovery).

%! raise_exception(+Ball): throw/1.
raise_exception(Ball) :- throw(Ball).

%! prolog_flag(?Name, ?Value): current_prolog_flag/2.
prolog_flag(Name, Value) :- current_prolog_flag(Name, Value).

%! unknown(-Old, +New): Reads and sets the flag `unknown`, where `trace` stands for `error`.
unknown(Old, New) :-
    current_prolog_flag(unknown, Current),
    ( Current == error -> Old = trace ; Old = Current ),
    ( New == trace -> set_prolog_flag(unknown, error) ; set_prolog_flag(unknown, New) ).

%! no_style_check(+Check): style_check(-Check); `single_var` stands for `singleton`.
no_style_check(Check) :- ( Check == single_var -> style_check(-singleton) ; style_check(-Check) ).

%! reconsult(+Files): consult/1.
reconsult(Files) :- consult(Files).

%! abs(+X, -Y): Y is abs(X).
abs(X, Y) :- Y is abs(X).

%! sqrt(+X, -Y): Y is sqrt(X).
sqrt(X, Y) :- Y is sqrt(X).

%! sin(+X, -Y): Y is sin(X).
sin(X, Y) :- Y is sin(X).

%! cos(+X, -Y): Y is cos(X).
cos(X, Y) :- Y is cos(X).

%! tan(+X, -Y): Y is tan(X).
tan(X, Y) :- Y is tan(X).

%! asin(+X, -Y): Y is asin(X).
asin(X, Y) :- Y is asin(X).

%! acos(+X, -Y): Y is acos(X).
acos(X, Y) :- Y is acos(X).

%! floor(+X, -Y): Y is floor(X).
floor(X, Y) :- Y is floor(X).

%! ceiling(+X, -Y): Y is ceiling(X).
ceiling(X, Y) :- Y is ceiling(X).

%! round(+X, -Y): Y is round(X).
round(X, Y) :- Y is round(X).

%! sign(+X, -Y): Y is sign(X).
sign(X, Y) :- Y is sign(X).

%! log10(+X, -Y): Y is log10(X).
log10(X, Y) :- Y is log10(X).

%! pow(+X, +Y, -Z): Z is X ** Y.
pow(X, Y, Z) :- Z is X ** Y.
