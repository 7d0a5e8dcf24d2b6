! A selector's subscripts are evaluated once. Each construct here changes one in a hidden way.
! RUN: %compare -O0
module selectors
  implicit none
  integer, target :: g
  real :: b(100), c(50)
contains
  subroutine hosted()
    integer :: k
    integer :: i
    k = 1
    associate (x => c(k))
      call advance()
      do i = 1, size(b)
        b(i) = x + i
      end do
    end associate
    print *, 'hosted', b(1)
  contains
    subroutine advance()
      k = k + 1
    end subroutine
  end subroutine

  subroutine regrown()
    integer, allocatable :: list(:)
    integer :: i
    list = [1, 2]
    associate (x => c(size(list)))
      list = [list, 3]
      do i = 1, size(b)
        b(i) = x + i
      end do
    end associate
    print *, 'regrown', b(1)
  end subroutine

  subroutine written_through(p)
    integer, pointer :: p
    integer :: i
    associate (x => c(g))
      p = p + 1
      do i = 1, size(b)
        b(i) = x + i
      end do
    end associate
    print *, 'written_through', b(1)
  end subroutine

  subroutine read_through()
    integer, target :: k
    integer, pointer :: p
    integer :: i
    k = 2
    p => k
    associate (x => c(p))
      k = k + 1
      do i = 1, size(b)
        b(i) = x + i
      end do
    end associate
    print *, 'read_through', b(1)
  end subroutine

  subroutine aliased(k, same)
    integer :: k, same
    integer :: i
    associate (x => c(k))
      same = same + 1
      do i = 1, size(b)
        b(i) = x + i
      end do
    end associate
    print *, 'aliased', b(1)
  end subroutine

  recursive subroutine reentered(depth)
    integer :: depth
    integer, save :: k = 1
    integer :: i
    k = k + 1
    associate (x => c(k))
      if (depth > 0) call reentered(depth - 1)
      do i = 1, size(b)
        b(i) = x + i
      end do
    end associate
    print *, 'reentered', b(1)
  end subroutine
end module

program main
  use selectors
  integer, pointer :: p
  integer :: i
  c = [(i, i=1, 50)]
  g = 2
  p => g
  i = 3
  call hosted()
  call regrown()
  call written_through(p)
  call read_through()
  call aliased(i, i)
  call reentered(1)
end program
