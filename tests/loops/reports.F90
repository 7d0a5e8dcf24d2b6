! A branch that prints and stops leaves a loop parallel. The earliest failing iteration reports,
! and later ones, which may divide by zero, are not heard.
! RUN: %verdicts -DFIRST=37
! RUN: %compare -DFIRST=1
! RUN: %compare -DFIRST=437
! RUN: %compare -DFIRST=-437
! RUN: %compare -DFIRST=0
program reports
  integer :: a(1000)
  a = 5
#if FIRST
  a(abs(FIRST):1000:50) = sign(100, FIRST)
  a(1000) = command_argument_count()
#endif
  print *, 'start'
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 1000
    if (a(i) > 99) then
      write (*, 10) i, a(i)
10    format (' element', i5, ' is too large:', i5)
      stop 3
    end if
    if (a(i) < 0) call complain('reports', i)
    a(i) = 1000/a(i)
  end do
  ! CHECK: :[[@LINE+1]]: parallelized
  do i = 1, 1000
    if (a(i) /= 200) then
      print *, i
      if (a(i) < 0) stop 5
    end if
    a(i) = i
  end do
  print *, sum(a)
end

subroutine complain(name, number)
  character(*) :: name
  print *, name, ' fails at', number
  stop 4
end
